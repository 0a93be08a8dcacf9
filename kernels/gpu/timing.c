/* The rate of a kernel alone, on data that stays in device memory. */
#include "kernels/base/clock.h"
#include "kernels/gpu/lane.h"
#include "kernels/gpu/result.h"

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

gc_status gc_gpu_time_resident(struct gc_device *device, struct gc_job *job, double *seconds)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    struct gc_lane *lane;
    struct gc_gpu_call call;

    job->out_size = 0;
    gc_status status = gc_gpu_prepare(gpu, &call, job);
    if (status == GC_OK)
        status = gc_lane_take(gpu, &lane, gc_result_room(job));
    if (status != GC_OK)
        return status;
    call.in = lane->in;
    call.out = lane->out;

    status = gc_lane_stage(gpu, lane, gc_result_room(job));
    if (status == GC_OK)
        status = gpu->driver->zero(gpu, lane->stream, lane->out, lane->size);
    if (status == GC_OK)
        status = gpu->driver->upload(gpu, lane->stream, lane->in, job->in, job->in_size);
    if (status == GC_OK)
        status = time_launches(gpu, lane->stream, &call, seconds);
    if (status == GC_OK)
        status =
            gpu->driver->download(gpu, lane->stream, lane->staging, lane->out, gc_result_size(job));
    if (status == GC_OK)
        status = gpu->driver->wait(gpu, lane->stream);
    if (status == GC_OK)
        status = gc_result_deliver(job, lane->staging);
    gc_lane_give_back(gpu, lane);
    return status;
}
