/* The rate of a kernel alone, on data that stays in device memory. */
#include "kernels/base/clock.h"
#include "kernels/gpu/result.h"
#include "kernels/gpu/slot.h"

/* Launches back to back for some 60 ms, which hides the cost of starting and of waiting. */
static gc_status time_launches(struct gc_gpu *gpu, void *queue, const struct gc_gpu_call *call,
                               double *seconds)
{
    enum { ROUNDS = 5 };
    double times[ROUNDS + 1] = {0};
    gc_status status = GC_OK;

    for (int round = 0, launches = 1; status == GC_OK && round <= ROUNDS; round++) {
        double start = gc_now();
        for (int i = 0; status == GC_OK && i < launches; i++)
            status = gpu->driver->launch(gpu, queue, call);
        if (status == GC_OK)
            status = gpu->driver->wait(gpu, queue);
        times[round] = (gc_now() - start) / launches;
        launches = 1 + (int)(0.06 / times[round]);
    }
    *seconds = gc_median(times + 1, ROUNDS); /* the first round only warms up */
    return status;
}

gc_status gc_gpu_time_resident(struct gc_device *device, struct gc_job *job, double *seconds)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    struct gc_slot *slot;
    struct gc_gpu_call call;

    job->out_size = 0;
    gc_status status = gc_gpu_prepare(gpu, &call, job);
    if (status == GC_OK)
        status = gc_slot_take(gpu, &slot, gc_result_room(job));
    if (status != GC_OK)
        return status;
    call.in = slot->in;
    call.out = slot->out;

    status = gc_slot_reserve_bounce(gpu, slot, gc_result_room(job));
    if (status == GC_OK)
        status = gpu->driver->zero(gpu, slot->queue, slot->out, slot->size);
    if (status == GC_OK)
        status = gpu->driver->upload(gpu, slot->queue, slot->in, job->in, job->in_size);
    if (status == GC_OK)
        status = time_launches(gpu, slot->queue, &call, seconds);
    if (status == GC_OK)
        status =
            gpu->driver->download(gpu, slot->queue, slot->bounce, slot->out, gc_result_size(job));
    if (status == GC_OK)
        status = gpu->driver->wait(gpu, slot->queue);
    if (status == GC_OK)
        status = gc_result_deliver(job, slot->bounce);
    gc_slot_give_back(gpu, slot);
    return status;
}
