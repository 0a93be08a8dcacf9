/* The CUDA back end: the calls that kernels/gpu/ needs, in the runtime's terms. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cuda/context.h"
#include "kernels/cuda/module.h"
#include "kernels/cuda/resident.h"

/* A runtime works with any driver of its major version: see NVIDIA's "CUDA Compatibility". */
#if CUDART_VERSION >= 14000
#define NEEDED_DRIVER "an NVIDIA driver as new as its CUDA toolkit"
#elif CUDART_VERSION >= 13000
#define NEEDED_DRIVER "NVIDIA driver 580 or later"
#elif CUDART_VERSION >= 12000
#define NEEDED_DRIVER "NVIDIA driver 525 or later"
#else
#define NEEDED_DRIVER "NVIDIA driver 450 or later"
#endif

static gc_cuda_module *const modules[GC_MODULE_COUNT][2] = {
#define GC_CIPHER(file, ...) {gc_cuda_##file##_8, gc_cuda_##file##_32},
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
#define GC_BATCH_MODULE(name, file, threads, tables, variant) \
    {gc_cuda_batch_##name##_8, (tables) ? gc_cuda_batch_##name##_32 : NULL},
#include "kernels/catalogue/batch_modules.h"
};

static void close_queue(struct gc_gpu *gpu, void *handle)
{
    struct gc_cuda_queue *queue = handle;
    if (queue->done)
        (void)GC_CUDA_TRY(gpu, cudaEventDestroy(queue->done));
    if (queue->stream)
        (void)GC_CUDA_TRY(gpu, cudaStreamDestroy(queue->stream));
    free(queue);
}

static gc_status open_queue(struct gc_gpu *gpu, void **handle)
{
    struct gc_cuda_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return gc_fail_memory();
    gc_status status = GC_CUDA_CALL(
        gpu, cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking), "make a stream");
    if (status == GC_OK)
        status = GC_CUDA_CALL(
            gpu,
            cudaEventCreateWithFlags(&queue->done, cudaEventBlockingSync | cudaEventDisableTiming),
            "make an event");
    if (status == GC_OK)
        *handle = queue;
    else
        close_queue(gpu, queue);
    return status;
}

static gc_status allocate(struct gc_gpu *gpu, void **memory, size_t size)
{
    return GC_CUDA_CALL(gpu, cudaMalloc(memory, size), "allocate memory");
}

static void release(struct gc_gpu *gpu, void *memory)
{
    (void)GC_CUDA_TRY(gpu, cudaFree(memory));
}

static cudaStream_t stream_of(void *queue)
{
    return ((struct gc_cuda_queue *)queue)->stream;
}

static gc_status upload(struct gc_gpu *gpu, void *queue, void *to, size_t to_offset,
                        const void *from, size_t size)
{
    return GC_CUDA_CALL(gpu,
                        cudaMemcpyAsync((char *)to + to_offset, from, size, cudaMemcpyHostToDevice,
                                        stream_of(queue)),
                        "copy to the device");
}

static gc_status download(struct gc_gpu *gpu, void *queue, void *to, void *from, size_t from_offset,
                          size_t size)
{
    return GC_CUDA_CALL(gpu,
                        cudaMemcpyAsync(to, (char *)from + from_offset, size,
                                        cudaMemcpyDeviceToHost, stream_of(queue)),
                        "copy from the device");
}

/* The addresses decide the direction, since the two may lie on different devices. */
static gc_status copy(struct gc_gpu *gpu, void *queue, void *to, size_t to_offset, void *from,
                      size_t from_offset, size_t size)
{
    return GC_CUDA_CALL(gpu,
                        cudaMemcpyAsync((char *)to + to_offset, (char *)from + from_offset, size,
                                        cudaMemcpyDefault, stream_of(queue)),
                        "copy within the device");
}

static gc_status zero(struct gc_gpu *gpu, void *queue, void *memory, size_t size)
{
    return GC_CUDA_CALL(gpu, cudaMemsetAsync(memory, 0, size, stream_of(queue)), "wipe memory");
}

static gc_status load(struct gc_gpu *gpu, struct gc_gpu_kernel *kernel,
                      const struct gc_module *module, enum gc_kernel name)
{
    unsigned copies = module->uses_tables ? gpu->copies : 0;
    *kernel = (struct gc_gpu_kernel){
        .handle = (void *)modules[module->id][copies == GC_WIDE_COPIES](name),
        .threads = module->group_size,
        .table_size = GC_TABLES_SIZE(copies),
    };

    _Atomic bool *configured = &((struct gc_cuda *)gpu)->configured[module->id][name];
    if (*configured)
        return GC_OK;
    gc_status status = GC_CUDA_CALL(/* more than 48 KiB of shared memory must be asked for */
                                    gpu,
                                    cudaFuncSetAttribute(
                                        kernel->handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        (int)kernel->table_size),
                                    "load a kernel");
    if (status == GC_OK)
        *configured = true;
    return status;
}

static gc_status launch(struct gc_gpu *gpu, void *queue, const struct gc_gpu_call *call)
{
    void *arguments[GC_MAX_BUFFERS + 1];
    for (unsigned i = 0; i < call->buffer_count; i++)
        arguments[i] = (void *)&call->buffers[i];
    arguments[call->buffer_count] = (void *)call->parameters;

    dim3 groups = {call->groups, 1, 1}, threads = {call->kernel.threads, 1, 1};
    return GC_CUDA_CALL(gpu,
                        cudaLaunchKernel(call->kernel.handle, groups, threads, arguments,
                                         call->kernel.table_size, stream_of(queue)),
                        "launch a kernel");
}

static gc_status wait(struct gc_gpu *gpu, void *handle)
{
    struct gc_cuda_queue *queue = handle;
    if (GC_CUDA_TRY(gpu, cudaEventRecord(queue->done, queue->stream)) == cudaSuccess)
        return GC_CUDA_CALL(gpu, cudaEventSynchronize(queue->done), "finish its work");
    return GC_CUDA_CALL(gpu, cudaStreamSynchronize(queue->stream), "finish its work");
}

static const struct gc_driver driver = {
    open_queue, close_queue, allocate, release, load, upload, download, copy, zero, launch, wait,
};

/* Registering our own huge pages takes half the time of cudaMallocHost(). */
static void *pin(void *gpu, size_t size, void **handle)
{
    (void)handle;
    void *pages = gc_pages_alloc(size);
    if (pages && GC_CUDA_CALL(gpu, cudaHostRegister(pages, size, 0), "pin memory") != GC_OK) {
        gc_pages_free(pages, size);
        return NULL;
    }
    return pages;
}

static void unpin(void *gpu, void *pages, size_t size, void *handle)
{
    (void)handle;
    (void)GC_CUDA_TRY(gpu, cudaHostUnregister(pages));
    gc_pages_free(pages, size);
}

static gc_status cuda_count(struct gc_device_count *available)
{
    static _Atomic pid_t user;
    int count = 0, version = 0;

    gc_status status = gc_gpu_claim_driver(&user, "CUDA");
    if (status != GC_OK)
        return status;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess && cudaDriverGetVersion(&version) == cudaSuccess && version == 0)
        return gc_fail(GC_ERR_UNAVAILABLE,
                       "no NVIDIA driver is installed; this build needs " NEEDED_DRIVER);
    if (error == cudaErrorInsufficientDriver)
        return gc_fail(GC_ERR_UNAVAILABLE,
                       "the NVIDIA driver is for CUDA %d.%d; this build needs " NEEDED_DRIVER,
                       version / 1000, version % 1000 / 10);
    if (error != cudaSuccess || count == 0)
        return gc_fail(GC_ERR_UNAVAILABLE, "%s",
                       cudaGetErrorString(error != cudaSuccess ? error : cudaErrorNoDevice));
    available->devices = available->gpus = (unsigned)count;
    return gc_cuda_load();
}

static void cuda_close(struct gc_device *device)
{
    gc_gpu_stop((struct gc_gpu *)device);
    free(device);
}

static gc_status cuda_open(struct gc_device **device, const struct gc_engine_config *config)
{
    struct cudaDeviceProp properties;
    gc_status status = gc_cuda_check(cudaGetDeviceProperties(&properties, (int)config->device),
                                     "describe the device");
    if (status != GC_OK)
        return status;
    unsigned copies = gc_gpu_copies(properties.sharedMemPerBlockOptin, config);
    if (copies < GC_NARROW_COPIES)
        return gc_fail(GC_ERR_UNAVAILABLE, "%s has too little shared memory", properties.name);

    struct gc_cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return gc_fail_memory();
    cuda->index = (int)config->device;
    cuda->gpu = (struct gc_gpu){.device = {.backend = &gc_cuda_backend},
                                .driver = &driver,
                                .pinner = {.allocate = pin, .release = unpin},
                                .compute_units = (unsigned)properties.multiProcessorCount,
                                .copies = copies};
    snprintf(cuda->gpu.device.name, sizeof cuda->gpu.device.name, "%.127s", properties.name);

    status = GC_CUDA_CALL(&cuda->gpu, cudaSuccess, "start the device"); /* by entering it */
    if (status == GC_OK)
        status = gc_gpu_start(&cuda->gpu);
    if (status == GC_OK)
        *device = &cuda->gpu.device;
    else
        cuda_close(&cuda->gpu.device);
    return status;
}

const struct gc_backend gc_cuda_backend = {
    .name = "cuda",
    .needs = NEEDED_DRIVER,
    .count = cuda_count,
    .open = cuda_open,
    .close = cuda_close,
    .run = gc_gpu_run,
    .time_resident = gc_gpu_time_resident,
    .run_slice = gc_gpu_run_slice,
    .time_slice = gc_gpu_time_slice,
    .locate = gc_cuda_locate,
    .check_stream = gc_cuda_check_stream,
    .wait_for_stream = gc_cuda_wait_for_stream,
    .enqueue = gc_cuda_enqueue,
};
