#include "kernels/cuda/resident.h"

#include "kernels/base/numbers.h"
#include "kernels/cuda/context.h"
#include "kernels/gpu/key_copy.h"
#include "kernels/gpu/launch.h"

enum { TAIL_ROOM = 64 }; /* ChaCha20's block, or two of a cipher that feeds back */

gc_status gc_cuda_locate(unsigned *index, const struct gc_job *job)
{
    size_t last = job->in_size - 1;
    const uint8_t *ends[] = {job->in, job->in + last, job->out, job->out + last};
    int device = -1;

    for (size_t i = 0; i < GC_COUNT(ends); i++) {
        int holder = gc_cuda_device_of(ends[i]);
        if (holder < 0)
            return gc_fail(GC_ERR_ARGUMENT, "the %s does not lie in CUDA device memory",
                           i < 2 ? "input" : "output");
        if (i > 0 && holder != device)
            return gc_fail(GC_ERR_ARGUMENT, "the buffers lie on different devices");
        device = holder;
    }
    *index = (unsigned)device;
    return GC_OK;
}

/* A graph could be launched after its key has been wiped. */
gc_status gc_cuda_check_stream(struct gc_device *device, void *stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    gc_status status = GC_CUDA_CALL((struct gc_gpu *)device,
                                    cudaStreamIsCapturing(stream, &capture), "use the stream");
    if (status == GC_OK && capture != cudaStreamCaptureStatusNone)
        return gc_fail(GC_ERR_UNSUPPORTED, "the stream is capturing a graph");
    return status;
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
                             size_t at)
{
    const struct gc_framing *framing = gc_key_framing(job->key);
    size_t lead = framing->feeds_back && at > 0 ? framing->in_unit : 0, size = job->in_size - at;
    void *scratch = NULL;

    gc_status status =
        GC_CUDA_CALL(gpu, cudaMallocAsync(&scratch, 2 * TAIL_ROOM, stream), "allocate memory");
    if (status != GC_OK)
        return status;
    struct gc_job tail = *job;
    tail.offset += at - lead;
    tail.in = scratch;
    tail.in_size = lead + size;
    tail.out = (uint8_t *)scratch + TAIL_ROOM;

    status = copy(gpu, stream, scratch, job->in + at - lead, tail.in_size);
    if (status == GC_OK)
        status = launch(gpu, stream, &tail);
    if (status == GC_OK)
        status = copy(gpu, stream, job->out + at, tail.out + lead, size);

    cudaError_t wiped = GC_CUDA_TRY(gpu, cudaMemsetAsync(scratch, 0, 2 * TAIL_ROOM, stream));
    cudaError_t freed = GC_CUDA_TRY(gpu, cudaFreeAsync(scratch, stream));
    return status == GC_OK ? gc_cuda_check(wiped != cudaSuccess ? wiped : freed, "free memory")
                           : status;
}

/* Holds `follower` back until what is now in `leader` is done; failing that, waits for it here. */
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
    struct gc_job whole = *job;
    void *wiper;

    gc_status status = gc_gpu_wiping_queue(gpu, job->key, &wiper);
    if (status != GC_OK)
        return status;
    whole.in_size = gc_round_down(job->in_size, gc_key_framing(job->key)->in_unit);
    if (whole.in_size > 0)
        status = launch(gpu, stream, &whole);
    if (status == GC_OK && whole.in_size < job->in_size)
        status = launch_tail(gpu, stream, job, whole.in_size);

    cudaError_t error = GC_CUDA_TRY(gpu, follow(((struct gc_cuda_queue *)wiper)->stream, stream));
    return status == GC_OK ? gc_cuda_check(error, "finish its work") : status;
}
