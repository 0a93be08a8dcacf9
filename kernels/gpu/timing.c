/* The rate of a kernel alone, on data that stays in device memory. */
#include "kernels/clock.h"
#include "kernels/gpu/lane.h"
#include "kernels/gpu/result.h"
#include "kernels/numbers.h"

/* Launches back to back for some 60 ms, which hides the cost of starting and of waiting. */
static gc_status time_launches(struct gc_gpu *gpu, void *stream, const struct gc_gpu_call *call,
                               double *seconds)
{
    enum { ROUNDS = 5 };
    double times[ROUNDS + 1] = {0};
    gc_status status = GC_OK;

    for (int round = 0, launches = 1; status == GC_OK && round <= ROUNDS; round++) {
        double start = gc_now();
        for (int i = 0; status == GC_OK && i < launches; i++)
            status = gpu->driver->launch(gpu, stream, call);
        if (status == GC_OK)
            status = gpu->driver->wait(gpu, stream);
        times[round] = (gc_now() - start) / launches;
        launches = 1 + (int)(0.06 / times[round]);
    }
    *seconds = gc_median(times + 1, ROUNDS); /* the first round only warms up */
    return status;
}

static gc_status fetch(struct gc_gpu *gpu, void *stream, struct gc_job *job, void *from)
{
    size_t size = gc_result_size(job);
    bool direct = job->key->kernel != GC_KERNEL_OPEN && gc_pinned_by(&gpu->pinner, job->out, size);
    uint8_t *result = direct ? job->out : gc_pinned_alloc(&gpu->pinner, size);
    if (!result)
        return gc_fail_memory();

    gc_status status = gpu->driver->download(gpu, stream, result, from, size);
    if (status == GC_OK)
        status = gpu->driver->wait(gpu, stream);
    if (status == GC_OK)
        status = gc_result_deliver(job, result);
    if (!direct)
        gc_pinned_free(result);
    return status;
}

/* The lane lends only its stream. Buffers this large would stay with it, and so with every lane. */
gc_status gc_gpu_time_resident(struct gc_device *device, struct gc_job *job, double *seconds)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    size_t room = gc_round_up(gc_result_room(job), 128 * GC_KIB);
    void *in = NULL, *out = NULL;
    struct gc_lane *lane;
    struct gc_gpu_call call;

    job->out_size = 0;
    gc_status status = gc_gpu_prepare(gpu, &call, job);
    if (status == GC_OK)
        status = gc_lane_take(gpu, &lane, 0);
    if (status != GC_OK)
        return status;

    status = gpu->driver->allocate(gpu, &in, room);
    if (status == GC_OK)
        status = gpu->driver->allocate(gpu, &out, room);
    call.in = in;
    call.out = out;
    if (status == GC_OK)
        status = gpu->driver->zero(gpu, lane->stream, out, room);
    if (status == GC_OK)
        status = gpu->driver->upload(gpu, lane->stream, in, job->in, job->in_size);
    if (status == GC_OK)
        status = time_launches(gpu, lane->stream, &call, seconds);
    if (status == GC_OK)
        status = fetch(gpu, lane->stream, job, out);

    gc_lane_wipe(gpu, lane, in, room);
    gc_lane_wipe(gpu, lane, out, room);
    gc_lane_give_back(gpu, lane);
    return status;
}
