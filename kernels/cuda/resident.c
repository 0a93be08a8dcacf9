#include "kernels/cuda/resident.h"

#include "kernels/base/numbers.h"
#include "kernels/cuda/context.h"
#include "kernels/gpu/key_copy.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/slot.h"

enum { TAIL_ROOM = 64 };               /* ChaCha20's block, or two of a cipher that feeds back */
enum { SCRATCH_SIZE = 2 * TAIL_ROOM }; /* for input and output */

gc_status gc_cuda_locate(unsigned *index, const void *memory, size_t size)
{
    int device = gc_cuda_device_of(memory);

    if (device < 0 || gc_cuda_device_of((const char *)memory + size - 1) != device)
        return gc_fail(GC_ERR_ARGUMENT, "it does not lie in CUDA device memory");
    *index = (unsigned)device;
    return GC_OK;
}

gc_status gc_cuda_wait_for_stream(struct gc_device *device, void *stream)
{
    return GC_CUDA_CALL((struct gc_gpu *)device, cudaStreamSynchronize(stream),
                        "finish the stream's work");
}

/* Refuses a capturing stream, because the graph could be launched after its key is wiped. */
gc_status gc_cuda_check_stream(struct gc_device *device, void *stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t error =
        GC_CUDA_TRY((struct gc_gpu *)device, cudaStreamIsCapturing(stream, &capture));
    if (error == cudaErrorStreamCaptureImplicit)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "the default stream would wait for one that is capturing a graph");
    if (error == cudaSuccess && capture != cudaStreamCaptureStatusNone)
        return gc_fail(GC_ERR_UNSUPPORTED, "the stream is capturing a graph");
    return gc_cuda_check(error, "use the stream");
}

static gc_status launch(struct gc_gpu *gpu, cudaStream_t stream, const struct gc_job *job)
{
    return gc_gpu_launch_job(gpu, &(struct gc_cuda_queue){.stream = stream}, job, job->out,
                             (void *)job->in, NULL);
}

static gc_status copy(struct gc_gpu *gpu, cudaStream_t stream, void *to, const void *from,
                      size_t size)
{
    return GC_CUDA_CALL(gpu, cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream),
                        "copy within the device");
}

/*
 * Kernels touch whole blocks, so the bytes from `at` on go through scratch memory. The host cannot
 * read the block that feeds back into them, so that goes along, and its own result is dropped.
 */
static gc_status launch_tail(struct gc_gpu *gpu, cudaStream_t stream, const struct gc_job *job,
                             size_t at, void *scratch)
{
    const struct gc_framing *framing = gc_key_framing(job->key);
    size_t lead = framing->feeds_back && at > 0 ? framing->in_unit : 0, size = job->in_size - at;

    struct gc_job tail = *job;
    tail.offset += at - lead;
    tail.in = scratch;
    tail.in_size = lead + size;
    tail.out = (uint8_t *)scratch + TAIL_ROOM;

    gc_status status = copy(gpu, stream, scratch, job->in + at - lead, tail.in_size);
    if (status == GC_OK)
        status = launch(gpu, stream, &tail);
    if (status == GC_OK)
        status = copy(gpu, stream, job->out + at, tail.out + lead, size);
    return status;
}

/* Device memory for one call's work on a stream. */
struct scratch {
    void *memory;
    struct gc_slot *lender; /* NULL if it is from the stream's memory pool */
};

/* Memory pools are optional, and virtual GPUs often have none. */
static gc_status take_scratch(struct gc_gpu *gpu, cudaStream_t stream, struct scratch *scratch)
{
    *scratch = (struct scratch){0};
    if (GC_CUDA_TRY(gpu, cudaMallocAsync(&scratch->memory, SCRATCH_SIZE, stream)) == cudaSuccess)
        return GC_OK;
    gc_status status = gc_slot_take(gpu, &scratch->lender, SCRATCH_SIZE);
    if (status == GC_OK)
        scratch->memory = scratch->lender->in;
    return status;
}

/* A pool takes memory back in stream order, but a slot can go back only when the work is done. */
static cudaError_t release_scratch(struct gc_gpu *gpu, cudaStream_t stream,
                                   const struct scratch *scratch)
{
    cudaError_t wiped = GC_CUDA_TRY(gpu, cudaMemsetAsync(scratch->memory, 0, SCRATCH_SIZE, stream));
    cudaError_t freed = GC_CUDA_TRY(gpu, scratch->lender ? cudaStreamSynchronize(stream)
                                                         : cudaFreeAsync(scratch->memory, stream));
    gc_slot_give_back(gpu, scratch->lender);
    return wiped != cudaSuccess ? wiped : freed;
}

/* Allocates before it queues anything, so that a lack of memory leaves the output untouched. */
static gc_status launch_exactly(struct gc_gpu *gpu, cudaStream_t stream, const struct gc_job *job)
{
    struct gc_job whole = *job;
    struct scratch scratch;

    whole.in_size = gc_round_down(job->in_size, gc_key_framing(job->key)->in_unit);
    if (whole.in_size == job->in_size)
        return launch(gpu, stream, job);

    gc_status status = take_scratch(gpu, stream, &scratch);
    if (status != GC_OK)
        return status;
    if (whole.in_size > 0)
        status = launch(gpu, stream, &whole);
    if (status == GC_OK)
        status = launch_tail(gpu, stream, job, whole.in_size, scratch.memory);
    cudaError_t error = release_scratch(gpu, stream, &scratch);
    return status == GC_OK ? gc_cuda_check(error, "free memory") : status;
}

/* Makes `follower` wait for the work now in `leader`. If that fails, this thread waits instead. */
static cudaError_t follow(cudaStream_t follower, cudaStream_t leader)
{
    cudaEvent_t event;
    cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    if (error == cudaSuccess) {
        error = cudaEventRecord(event, leader);
        if (error == cudaSuccess)
            error = cudaStreamWaitEvent(follower, event, 0);
        (void)cudaEventDestroy(event); /* CUDA keeps it for as long as it is pending */
    }
    return error == cudaSuccess ? error : cudaStreamSynchronize(leader);
}

gc_status gc_cuda_enqueue(struct gc_device *device, const struct gc_job *job, void *stream)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    void *wiper;

    gc_status status = gc_gpu_wiping_queue(gpu, job->key, &wiper);
    if (status != GC_OK)
        return status;
    status = launch_exactly(gpu, stream, job);

    cudaError_t error = GC_CUDA_TRY(gpu, follow(((struct gc_cuda_queue *)wiper)->stream, stream));
    return status == GC_OK ? gc_cuda_check(error, "finish its work") : status;
}
