#include "kernels/opencl/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/opencl/cache.h"

enum { MOST_THREADS = 256 }; /* in a work-group; most GPUs allow this for any kernel */

#define GC_CIPHER(file, ...) extern const char gc_opencl_source_##file[];
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
#define GC_BATCH_MODULE(name, ...) extern const char gc_opencl_source_batch_##name[];
#include "kernels/catalogue/batch_modules.h"

static const char *const sources[GC_MODULE_COUNT] = {
#define GC_CIPHER(file, ...) gc_opencl_source_##file,
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
#define GC_BATCH_MODULE(name, ...) gc_opencl_source_batch_##name,
#include "kernels/catalogue/batch_modules.h"
};

static const char *const kernel_names[GC_KERNEL_COUNT] = {
    [GC_KERNEL_ECB_ENCRYPT] = "gc_ECB_ENCRYPT",
    [GC_KERNEL_ECB_DECRYPT] = "gc_ECB_DECRYPT",
    [GC_KERNEL_CBC_DECRYPT] = "gc_CBC_DECRYPT",
    [GC_KERNEL_CFB_DECRYPT] = "gc_CFB_DECRYPT",
    [GC_KERNEL_COUNTER] = "gc_COUNTER",
    [GC_KERNEL_SEAL] = "gc_SEAL",
    [GC_KERNEL_OPEN] = "gc_OPEN",
    [GC_KERNEL_BATCH] = "gc_BATCH",
};

static cl_program from_cache(const struct gc_opencl_target *target, const char *const *identity,
                             const char *options)
{
    size_t size;
    uint8_t *binary = gc_cache_load(identity, &size);
    if (!binary)
        return NULL;

    cl_program program = gc_cl.CreateProgramWithBinary(target->context, 1, &target->device, &size,
                                                       (const uint8_t **)&binary, NULL, NULL);
    if (program && gc_cl.BuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        (void)gc_cl.ReleaseProgram(program);
        program = NULL;
    }
    free(binary);
    return program;
}

static void to_cache(cl_program program, const char *const *identity)
{
    size_t size = 0;
    if (gc_cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) !=
            CL_SUCCESS ||
        size == 0)
        return;
    uint8_t *binary = malloc(size);
    if (binary && gc_cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary,
                                       NULL) == CL_SUCCESS)
        gc_cache_store(identity, binary, size);
    free(binary);
}

static gc_status explain_build(cl_program program, cl_device_id device, cl_int error)
{
    size_t size = 0;
    char *log = NULL;
    if (gc_cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
        CL_SUCCESS)
        log = calloc(1, size + 1);
    if (log && gc_cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) !=
                   CL_SUCCESS)
        log[0] = '\0';
    const char *line = log ? log + strspn(log, "\n") : "";
    gc_explain("OpenCL failed to build a kernel: error %d: %.*s", error, (int)strcspn(line, "\n"),
               line);
    free(log);
    return GC_ERR_DEVICE;
}

static gc_status from_source(cl_program *built, const struct gc_opencl_target *target,
                             const char *source, const char *options)
{
    cl_int error;
    cl_program program = gc_cl.CreateProgramWithSource(target->context, 1, &source, NULL, &error);
    if (!program)
        return gc_opencl_check(error, "take a kernel's source");

    error = gc_cl.BuildProgram(program, 0, NULL, options, NULL, NULL);
    if (error != CL_SUCCESS) {
        gc_status status = explain_build(program, target->device, error);
        (void)gc_cl.ReleaseProgram(program);
        return status;
    }
    *built = program;
    return GC_OK;
}

static gc_status build(struct gc_opencl_program *program, const struct gc_opencl_target *target,
                       const struct gc_module *module)
{
    char options[128];
    const char *source = sources[module->id];
    const char *identity[] = {source, options, target->name, target->version, target->driver, NULL};

    snprintf(options, sizeof options, "-w -cl-std=CL1.2 -DGC_COPIES=%u -DGC_THREADS=%uu%s",
             target->copies, program->threads, target->takes_ptx ? " -DGC_NVIDIA_OPENCL" : "");

    program->program = from_cache(target, identity, options);
    if (program->program)
        return GC_OK;
    gc_status status = from_source(&program->program, target, source, options);
    if (status == GC_OK)
        to_cache(program->program, identity);
    return status;
}

/* Makes the kernel, unless the device cannot run it in work-groups as large as the program's. */
static gc_status try_kernel(struct gc_opencl_program *program,
                            const struct gc_opencl_target *target, enum gc_kernel name,
                            size_t *most_threads)
{
    cl_int error;
    cl_kernel kernel = gc_cl.CreateKernel(program->program, kernel_names[name], &error);
    if (!kernel)
        return gc_opencl_check(error, "load a kernel");

    error = gc_cl.GetKernelWorkGroupInfo(kernel, target->device, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof *most_threads, most_threads, NULL);
    if (error == CL_SUCCESS && *most_threads >= program->threads)
        program->kernels[name] =
            (struct gc_gpu_kernel){.handle = kernel, .threads = program->threads};
    else
        (void)gc_cl.ReleaseKernel(kernel);
    return gc_opencl_check(error, "describe a kernel");
}

/*
 * The size of a work-group is compiled in, but a kernel's own limit is known only once it is built.
 * If that is lower, the program is built again. Kernels already made keep the old one alive.
 */
gc_status gc_opencl_build(struct gc_opencl_program *program, const struct gc_opencl_target *target,
                          const struct gc_module *module, enum gc_kernel name)
{
    size_t most_threads = gc_min(module->group_size, target->most_threads);
    gc_status status = GC_OK;

    while (status == GC_OK && !program->kernels[name].handle) {
        if (most_threads == 0)
            return gc_fail(GC_ERR_DEVICE, "OpenCL allows a kernel no threads");
        if (program->program && program->threads > most_threads) {
            (void)gc_cl.ReleaseProgram(program->program);
            program->program = NULL;
        }
        if (!program->program) {
            for (program->threads = MOST_THREADS; program->threads > most_threads;)
                program->threads /= 2;
            status = build(program, target, module);
        }
        if (status == GC_OK)
            status = try_kernel(program, target, name, &most_threads);
    }
    program->kernels[name].table_size = module->uses_tables ? GC_TABLES_SIZE(target->copies) : 0;
    return status;
}

void gc_opencl_release(struct gc_opencl_program *program)
{
    for (int i = 0; i < GC_KERNEL_COUNT; i++)
        if (program->kernels[i].handle)
            (void)gc_cl.ReleaseKernel(program->kernels[i].handle);
    if (program->program)
        (void)gc_cl.ReleaseProgram(program->program);
}
