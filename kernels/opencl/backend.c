/* The OpenCL back end. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernels/base/numbers.h"
#include "kernels/gpu/gpu.h"
#include "kernels/opencl/program.h"
#include "kernels/opencl/queue.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

struct opencl {
    struct gc_gpu gpu;
    struct gc_opencl_target target;
    cl_command_queue mapping_queue;

    pthread_mutex_t lock; /* a kernel's arguments are shared state until it is queued */
    struct gc_opencl_program programs[GC_MODULE_COUNT];
};

static const struct gc_opencl_target *target_of(const struct gc_gpu *gpu)
{
    return &((const struct opencl *)gpu)->target;
}

static gc_status create_queue(const struct gc_opencl_target *target, cl_command_queue *commands)
{
    cl_int error;
    *commands = gc_cl.CreateCommandQueue(target->context, target->device, 0, &error);
    return gc_opencl_check(error, "make a queue");
}

static gc_status open_queue(struct gc_gpu *gpu, void **handle)
{
    struct gc_opencl_queue *queue = calloc(1, sizeof *queue);
    gc_status status = queue ? create_queue(target_of(gpu), &queue->commands) : gc_fail_memory();
    if (status == GC_OK)
        *handle = queue;
    else
        free(queue);
    return status;
}

static void close_queue(struct gc_gpu *gpu, void *handle)
{
    struct gc_opencl_queue *queue = handle;
    (void)gpu;
    (void)gc_cl.ReleaseCommandQueue(queue->commands);
    free(queue->events);
    free(queue);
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

static gc_status upload(struct gc_gpu *gpu, void *handle, void *to, size_t to_offset,
                        const void *from, size_t size)
{
    struct gc_opencl_queue *queue = handle;
    (void)gpu;
    return GC_OPENCL_ENQUEUE(queue, "copy to the device", WriteBuffer, to, CL_FALSE, to_offset,
                             size, from);
}

/* A download is a slice's last command. Without a flush, none of them need start until the wait. */
static gc_status download(struct gc_gpu *gpu, void *handle, void *to, void *from,
                          size_t from_offset, size_t size)
{
    struct gc_opencl_queue *queue = handle;
    (void)gpu;
    gc_status status = GC_OPENCL_ENQUEUE(queue, "copy from the device", ReadBuffer, from, CL_FALSE,
                                         from_offset, size, to);
    return status == GC_OK ? gc_opencl_check(gc_cl.Flush(queue->commands), "start its work")
                           : status;
}

static gc_status copy(struct gc_gpu *gpu, void *handle, void *to, size_t to_offset, void *from,
                      size_t from_offset, size_t size)
{
    struct gc_opencl_queue *queue = handle;
    (void)gpu;
    return GC_OPENCL_ENQUEUE(queue, "copy within the device", CopyBuffer, from, to, from_offset,
                             to_offset, size);
}

static gc_status zero(struct gc_gpu *gpu, void *handle, void *memory, size_t size)
{
    static const cl_uint nothing = 0;
    struct gc_opencl_queue *queue = handle;
    (void)gpu;
    return GC_OPENCL_ENQUEUE(queue, "wipe memory", FillBuffer, memory, &nothing, sizeof nothing, 0,
                             size);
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

static gc_status launch(struct gc_gpu *gpu, void *handle, const struct gc_gpu_call *call)
{
    struct gc_opencl_queue *queue = handle;
    struct opencl *opencl = (struct opencl *)gpu;
    cl_kernel kernel = call->kernel.handle;
    size_t threads = call->kernel.threads, all = threads * call->groups;

    pthread_mutex_lock(&opencl->lock);
    cl_int error =
        gc_cl.SetKernelArg(kernel, call->buffer_count, call->parameters_size, call->parameters);
    for (cl_uint i = 0; !error && i < call->buffer_count; i++)
        error = gc_cl.SetKernelArg(kernel, i, sizeof(cl_mem), &call->buffers[i]);
    gc_status status = gc_opencl_check(error, "set a kernel's arguments");
    if (status == GC_OK)
        status = GC_OPENCL_ENQUEUE(queue, "launch a kernel", NDRangeKernel, kernel, 1, NULL, &all,
                                   &threads);
    pthread_mutex_unlock(&opencl->lock);
    return status;
}

static gc_status wait(struct gc_gpu *gpu, void *queue)
{
    (void)gpu;
    return gc_opencl_queue_wait(queue);
}

static const struct gc_driver driver = {
    open_queue, close_queue, allocate, release, load, upload, download, copy, zero, launch, wait,
};

/* OpenCL has no call for pinning memory, but drivers pin a host buffer that stays mapped. */
struct mapped_buffer {
    cl_mem buffer;
    uint8_t *start;
};

static void unmap(const struct opencl *opencl, struct mapped_buffer *mapped)
{
    if (mapped->start && gc_cl.EnqueueUnmapMemObject(opencl->mapping_queue, mapped->buffer,
                                                     mapped->start, 0, NULL, NULL) == CL_SUCCESS)
        (void)gc_cl.Finish(opencl->mapping_queue);
    if (mapped->buffer)
        (void)gc_cl.ReleaseMemObject(mapped->buffer);
    free(mapped);
}

/* A driver need not map a buffer at the start of a page, so this one has a page to spare. */
static void *pin(void *context, size_t size, void **handle)
{
    struct opencl *opencl = context;
    size_t page = (size_t)getpagesize();
    cl_event event;

    struct mapped_buffer *mapped = size <= SIZE_MAX - page ? calloc(1, sizeof *mapped) : NULL;
    if (!mapped)
        return NULL;
    mapped->buffer =
        gc_cl.CreateBuffer(opencl->target.context, CL_MEM_ALLOC_HOST_PTR, size + page, NULL, NULL);
    if (mapped->buffer)
        mapped->start = gc_cl.EnqueueMapBuffer(opencl->mapping_queue, mapped->buffer, CL_TRUE,
                                               CL_MAP_READ | CL_MAP_WRITE, 0, size + page, 0, NULL,
                                               &event, NULL);
    if (!mapped->start || gc_opencl_finish_event(event) != CL_SUCCESS) {
        unmap(opencl, mapped);
        return NULL;
    }
    *handle = mapped;
    return mapped->start + -(uintptr_t)mapped->start % page;
}

static void unpin(void *opencl, void *memory, size_t size, void *handle)
{
    (void)memory;
    (void)size;
    unmap(opencl, handle);
}

/* A device's type is a bit field, so the same device may be found as more than one kind. */
static void add_devices(cl_device_id devices[MOST_DEVICES], unsigned *count,
                        cl_platform_id platform, cl_device_type kind)
{
    cl_device_id found[MOST_DEVICES];
    cl_uint found_count = 0;

    if (gc_cl.GetDeviceIDs(platform, kind, MOST_DEVICES, found, &found_count) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < gc_min(found_count, MOST_DEVICES) && *count < MOST_DEVICES; i++) {
        unsigned at = 0;
        while (at < *count && devices[at] != found[i])
            at++;
        if (at == *count)
            devices[(*count)++] = found[i];
    }
}

static gc_status list_devices(cl_device_id devices[MOST_DEVICES], struct gc_device_count *available)
{
    static const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    static _Atomic pid_t user;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;

    gc_status status = gc_gpu_claim_driver(&user, "OpenCL");
    if (status == GC_OK)
        status = gc_opencl_load();
    if (status != GC_OK)
        return status;
    if (gc_cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0)
        return gc_fail(GC_ERR_UNAVAILABLE, "no OpenCL driver is installed");

    *available = (struct gc_device_count){0};
    for (size_t kind = 0; kind < GC_COUNT(kinds); kind++) {
        for (size_t i = 0; i < gc_min(count, MOST_PLATFORMS); i++)
            add_devices(devices, &available->devices, platforms[i], kinds[kind]);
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
        status = create_queue(&opencl->target, &opencl->mapping_queue);
    return status == GC_OK ? gc_gpu_start(&opencl->gpu) : status;
}

static void opencl_close(struct gc_device *device)
{
    struct opencl *opencl = (struct opencl *)device;
    gc_gpu_stop(&opencl->gpu);
    for (size_t i = 0; i < GC_MODULE_COUNT; i++)
        gc_opencl_release(&opencl->programs[i]);
    if (opencl->mapping_queue)
        (void)gc_cl.ReleaseCommandQueue(opencl->mapping_queue);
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
    .run_slice = gc_gpu_run_slice,
    .time_slice = gc_gpu_time_slice,
};
