/* The OpenCL back end. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/base/numbers.h"
#include "kernels/gpu/gpu.h"
#include "kernels/opencl/program.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

struct opencl {
    struct gc_gpu gpu;
    struct gc_opencl_target target;
    void *mapping_queue;

    pthread_mutex_t lock; /* a kernel's arguments are shared state until it is queued */
    struct gc_opencl_program programs[GC_MODULE_COUNT];
};

static const struct gc_opencl_target *target_of(const struct gc_gpu *gpu)
{
    return &((const struct opencl *)gpu)->target;
}

static gc_status open_queue(struct gc_gpu *gpu, void **queue)
{
    cl_int error;
    *queue = gc_cl.CreateCommandQueue(target_of(gpu)->context, target_of(gpu)->device, 0, &error);
    return gc_opencl_check(error, "make a queue");
}

static void close_queue(struct gc_gpu *gpu, void *queue)
{
    (void)gpu;
    (void)gc_cl.ReleaseCommandQueue(queue);
}

static gc_status allocate(struct gc_gpu *gpu, void **memory, size_t size)
{
    cl_int error;
    *memory = gc_cl.CreateBuffer(target_of(gpu)->context, CL_MEM_READ_WRITE, size, NULL, &error);
    return gc_opencl_check(error, "allocate memory");
}

static void release(struct gc_gpu *gpu, void *memory)
{
    (void)gpu;
    (void)gc_cl.ReleaseMemObject(memory);
}

static gc_status upload(struct gc_gpu *gpu, void *queue, void *to, const void *from, size_t size)
{
    (void)gpu;
    return gc_opencl_check(
        gc_cl.EnqueueWriteBuffer(queue, to, CL_FALSE, 0, size, from, 0, NULL, NULL),
        "copy to the device");
}

/* It ends a slice's work, and without a flush none of that need start before the wait. */
static gc_status download(struct gc_gpu *gpu, void *queue, void *to, void *from, size_t size)
{
    (void)gpu;
    cl_int error = gc_cl.EnqueueReadBuffer(queue, from, CL_FALSE, 0, size, to, 0, NULL, NULL);
    return gc_opencl_check(error ? error : gc_cl.Flush(queue), "copy from the device");
}

static gc_status zero(struct gc_gpu *gpu, void *queue, void *memory, size_t size)
{
    static const cl_uint nothing = 0;
    (void)gpu;
    return gc_opencl_check(
        gc_cl.EnqueueFillBuffer(queue, memory, &nothing, sizeof nothing, 0, size, 0, NULL, NULL),
        "wipe memory");
}

static gc_status load(struct gc_gpu *gpu, struct gc_gpu_kernel *kernel,
                      const struct gc_module *module, enum gc_kernel name)
{
    struct opencl *opencl = (struct opencl *)gpu;
    struct gc_opencl_program *program = &opencl->programs[module->id];

    pthread_mutex_lock(&opencl->lock);
    gc_status status = gc_opencl_build(program, &opencl->target, module, name);
    *kernel = program->kernels[name];
    pthread_mutex_unlock(&opencl->lock);
    return status;
}

static gc_status launch(struct gc_gpu *gpu, void *queue, const struct gc_gpu_call *call)
{
    struct opencl *opencl = (struct opencl *)gpu;
    cl_kernel kernel = call->kernel.handle;
    size_t threads = call->kernel.threads, all = threads * call->groups;

    pthread_mutex_lock(&opencl->lock);
    cl_int error =
        gc_cl.SetKernelArg(kernel, call->buffer_count, call->parameters_size, call->parameters);
    for (cl_uint i = 0; !error && i < call->buffer_count; i++)
        error = gc_cl.SetKernelArg(kernel, i, sizeof(cl_mem), &call->buffers[i]);
    if (!error)
        error = gc_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, &threads, 0, NULL, NULL);
    pthread_mutex_unlock(&opencl->lock);
    return gc_opencl_check(error, "launch a kernel");
}

static gc_status wait(struct gc_gpu *gpu, void *queue)
{
    (void)gpu;
    return gc_opencl_check(gc_cl.Finish(queue), "finish its work");
}

static const struct gc_driver driver = {
    open_queue, close_queue, allocate, release, load, upload, download, zero, launch, wait,
};

/* OpenCL has no word for pinned memory, but drivers pin a host buffer that stays mapped. */
static void *pin(void *context, size_t size, void **handle)
{
    struct opencl *opencl = context;
    cl_mem buffer =
        gc_cl.CreateBuffer(opencl->target.context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    if (!buffer)
        return NULL;
    void *memory = gc_cl.EnqueueMapBuffer(opencl->mapping_queue, buffer, CL_TRUE,
                                          CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    if (!memory)
        (void)gc_cl.ReleaseMemObject(buffer);
    *handle = buffer;
    return memory;
}

static void unpin(void *context, void *memory, size_t size, void *buffer)
{
    struct opencl *opencl = context;
    (void)size;
    if (gc_cl.EnqueueUnmapMemObject(opencl->mapping_queue, buffer, memory, 0, NULL, NULL) ==
        CL_SUCCESS)
        (void)gc_cl.Finish(opencl->mapping_queue);
    (void)gc_cl.ReleaseMemObject(buffer);
}

static gc_status list_devices(cl_device_id devices[MOST_DEVICES], struct gc_device_count *available)
{
    static const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;

    gc_status status = gc_opencl_load();
    if (status != GC_OK)
        return status;
    if (gc_cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0)
        return gc_fail(GC_ERR_UNAVAILABLE, "no OpenCL driver is installed");

    *available = (struct gc_device_count){0};
    for (size_t kind = 0; kind < GC_COUNT(kinds); kind++) {
        for (size_t i = 0; i < gc_min(count, MOST_PLATFORMS); i++) {
            cl_uint room = MOST_DEVICES - available->devices, found = 0;
            if (gc_cl.GetDeviceIDs(platforms[i], kinds[kind], room, devices + available->devices,
                                   &found) == CL_SUCCESS)
                available->devices += gc_min(found, room);
        }
        if (kinds[kind] == CL_DEVICE_TYPE_GPU)
            available->gpus = available->devices;
    }
    return available->devices ? GC_OK
                              : gc_fail(GC_ERR_UNAVAILABLE, "no OpenCL driver has a device");
}

static gc_status opencl_count(struct gc_device_count *available)
{
    cl_device_id devices[MOST_DEVICES];
    return list_devices(devices, available);
}

static gc_status describe(struct opencl *opencl, const struct gc_engine_config *config)
{
    struct gc_opencl_target *target = &opencl->target;
    cl_ulong local_memory = 0;
    cl_bool little_endian = CL_FALSE;
    const struct {
        cl_device_info name;
        void *value;
        size_t size;
    } facts[] = {
        {CL_DEVICE_NAME, target->name, sizeof target->name},
        {CL_DEVICE_VERSION, target->version, sizeof target->version},
        {CL_DRIVER_VERSION, target->driver, sizeof target->driver},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, &target->most_threads, sizeof target->most_threads},
        {CL_DEVICE_MAX_COMPUTE_UNITS, &opencl->gpu.compute_units, sizeof(cl_uint)},
        {CL_DEVICE_LOCAL_MEM_SIZE, &local_memory, sizeof local_memory},
        {CL_DEVICE_ENDIAN_LITTLE, &little_endian, sizeof little_endian},
    };

    for (size_t i = 0; i < GC_COUNT(facts); i++) {
        cl_int error =
            gc_cl.GetDeviceInfo(target->device, facts[i].name, facts[i].size, facts[i].value, NULL);
        if (error != CL_SUCCESS)
            return gc_opencl_check(error, "describe the device");
    }
    cl_uint generation = 0; /* other vendors refuse the question */
    target->takes_ptx = gc_cl.GetDeviceInfo(target->device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,
                                            sizeof generation, &generation, NULL) == CL_SUCCESS &&
                        generation >= 7;
    snprintf(opencl->gpu.device.name, sizeof opencl->gpu.device.name, "%.127s", target->name);
    target->copies = opencl->gpu.copies = gc_gpu_copies(local_memory, config);
    if (!little_endian)
        return gc_fail(GC_ERR_UNAVAILABLE, "%s is big-endian", target->name);
    if (target->copies == 0)
        return gc_fail(GC_ERR_UNAVAILABLE, "%s has too little local memory", target->name);
    return GC_OK;
}

static gc_status start(struct opencl *opencl, const struct gc_engine_config *config)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    struct gc_device_count available;
    cl_int error;

    gc_status status = list_devices(devices, &available);
    if (status != GC_OK)
        return status;
    opencl->target.device = devices[config->device];
    /*
     * A CPU has no use for more groups than cores, and PoCL 3.1 aborts if a kernel is running when
     * it is launched on its widest grid so far.
     */
    opencl->gpu.fixed_grid = config->device >= available.gpus;
    status = describe(opencl, config);
    if (status != GC_OK)
        return status;

    opencl->target.context =
        gc_cl.CreateContext(NULL, 1, &opencl->target.device, NULL, NULL, &error);
    status = gc_opencl_check(error, "start the device");
    if (status == GC_OK)
        status = open_queue(&opencl->gpu, &opencl->mapping_queue);
    return status == GC_OK ? gc_gpu_start(&opencl->gpu) : status;
}

static void opencl_close(struct gc_device *device)
{
    struct opencl *opencl = (struct opencl *)device;
    gc_gpu_stop(&opencl->gpu);
    for (size_t i = 0; i < GC_MODULE_COUNT; i++)
        gc_opencl_release(&opencl->programs[i]);
    if (opencl->mapping_queue)
        close_queue(&opencl->gpu, opencl->mapping_queue);
    if (opencl->target.context)
        (void)gc_cl.ReleaseContext(opencl->target.context);
    free(opencl);
}

static gc_status opencl_open(struct gc_device **device, const struct gc_engine_config *config)
{
    struct opencl *opencl = malloc(sizeof *opencl);
    if (!opencl)
        return gc_fail_memory();
    *opencl = (struct opencl){.gpu = {.device = {.backend = &gc_opencl_backend},
                                      .driver = &driver,
                                      .pinner = {.allocate = pin, .release = unpin}},
                              .lock = PTHREAD_MUTEX_INITIALIZER};

    gc_status status = start(opencl, config);
    if (status == GC_OK)
        *device = &opencl->gpu.device;
    else
        opencl_close(&opencl->gpu.device);
    return status;
}

const struct gc_backend gc_opencl_backend = {
    .name = "opencl",
    .count = opencl_count,
    .open = opencl_open,
    .close = opencl_close,
    .run = gc_gpu_run,
    .time_resident = gc_gpu_time_resident,
};
