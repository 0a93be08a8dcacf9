/* The rate of a kernel alone, on data that stays in device memory. */
#include "kernels/gpu/timing.h"

#include <string.h>

#include "kernels/base/clock.h"
#include "kernels/gpu/launch.h"

/* Launches back to back for some 60 ms, which hides the cost of starting and of waiting. */
gc_status gc_gpu_time(struct gc_gpu *gpu, struct gc_slot *slot, gc_status (*launch)(void *context),
                      void *context, double *seconds)
{
    enum { ROUNDS = 5 };
    double times[ROUNDS + 1] = {0};
    gc_status status = GC_OK;

    for (int round = 0, launches = 1; status == GC_OK && round <= ROUNDS; round++) {
        double start = gc_now();
        for (int i = 0; status == GC_OK && i < launches; i++)
            status = launch(context);
        status = gc_slot_wait(gpu, slot, status);
        times[round] = (gc_now() - start) / launches;
        launches = 1 + (int)(0.06 / times[round]);
    }
    *seconds = gc_median(times + 1, ROUNDS); /* the first round only warms up */
    return status;
}

struct timed_job {
    struct gc_gpu *gpu;
    struct gc_slot *slot;
    const struct gc_job *job;
};

static gc_status launch_job(void *context)
{
    const struct timed_job *timed = context;
    struct gc_slot *slot = timed->slot;
    return gc_gpu_launch_job(timed->gpu, slot->queue, timed->job, slot->out, slot->in,
                             &slot->verdicts);
}

gc_status gc_gpu_time_resident(struct gc_device *device, struct gc_job *job, double *seconds)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    struct gc_slot *slot;

    job->out_size = 0;
    gc_status status = gc_slot_take(gpu, &slot, gc_gpu_job_room(job));
    if (status != GC_OK)
        return status;

    status = gc_slot_reserve_bounce(gpu, slot, gc_gpu_job_room(job));
    if (status == GC_OK)
        status = gpu->driver->zero(gpu, slot->queue, slot->out, slot->size);
    if (status == GC_OK)
        status = gpu->driver->upload(gpu, slot->queue, slot->in, 0, job->in, job->in_size);
    if (status == GC_OK)
        status = gc_gpu_time(gpu, slot, launch_job, &(struct timed_job){gpu, slot, job}, seconds);
    if (status == GC_OK)
        status = gpu->driver->download(gpu, slot->queue, slot->bounce, slot->out, 0,
                                       gc_job_output_size(job));
    status = gc_slot_wait(gpu, slot, status);
    if (status == GC_OK)
        status = gc_gpu_conclude_job(job, &slot->verdicts);
    if (job->out_size > 0)
        memcpy(job->out, slot->bounce, job->out_size);
    gc_slot_give_back(gpu, slot);
    return status;
}
