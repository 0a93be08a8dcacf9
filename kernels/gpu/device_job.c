#include "kernels/gpu/device_job.h"

#include <string.h>

#include "kernels/gpu/launch.h"
#include "kernels/gpu/slot.h"
#include "pinned/secret.h"

gc_status gc_device_job_reserve(struct gc_device_job *job, struct gc_device *device, size_t size)
{
    job->gpu = (struct gc_gpu *)device;

    gc_status status = gc_slot_take(job->gpu, &job->slot, size);
    if (status == GC_OK)
        status = gc_slot_reserve_bounce(job->gpu, job->slot, size);
    if (status == GC_OK)
        job->ciphertext = job->slot->bounce;
    return status;
}

gc_status gc_device_job_release(struct gc_device_job *job, gc_status status)
{
    if (job->slot) {
        status = gc_slot_wait(job->gpu, job->slot, status);
        gc_slot_give_back(job->gpu, job->slot);
    }
    *job = (struct gc_device_job){0};
    return status;
}

static gc_status launch(struct gc_device_job *job)
{
    struct gc_slot *slot = job->slot;

    job->launched = true;
    return gc_gpu_launch_job(job->gpu, slot->queue, &job->job, slot->out, slot->in,
                             &slot->verdicts);
}

gc_status gc_device_job_open(struct gc_device_job *job)
{
    struct gc_slot *slot = job->slot;
    gc_status status = job->gpu->driver->upload(job->gpu, slot->queue, slot->in, 0, slot->bounce,
                                                job->job.in_size);

    return status == GC_OK ? launch(job) : status;
}

gc_status gc_device_job_copy_out(struct gc_device_job *job, struct gc_piece piece)
{
    return job->gpu->driver->copy(job->gpu, job->slot->queue, piece.memory, piece.skip,
                                  job->slot->out, piece.at, piece.size);
}

gc_status gc_device_job_copy_in(struct gc_device_job *job, struct gc_piece piece)
{
    return job->gpu->driver->copy(job->gpu, job->slot->queue, job->slot->in, piece.at, piece.memory,
                                  piece.skip, piece.size);
}

/* An upload goes to the start of a buffer, so it borrows the one for the output. */
gc_status gc_device_job_upload(struct gc_device_job *job, struct gc_piece piece)
{
    struct gc_slot *slot = job->slot;

    memcpy(slot->bounce, (uint8_t *)piece.memory + piece.skip, piece.size);
    gc_status status =
        job->gpu->driver->upload(job->gpu, slot->queue, slot->out, 0, slot->bounce, piece.size);
    if (status == GC_OK)
        status = gc_device_job_copy_in(job, (struct gc_piece){slot->out, 0, piece.at, piece.size});
    status = gc_slot_wait(job->gpu, slot, status);
    gc_wipe(slot->bounce, piece.size);
    return status;
}

gc_status gc_device_job_seal(struct gc_device_job *job)
{
    struct gc_slot *slot = job->slot;

    gc_status status = launch(job);
    if (status != GC_OK)
        return status;
    return job->gpu->driver->download(job->gpu, slot->queue, slot->bounce, slot->out, 0,
                                      gc_job_output_size(&job->job));
}

gc_status gc_device_job_finish(struct gc_device_job *job)
{
    bool launched = job->launched;
    gc_status status = gc_slot_wait(job->gpu, job->slot, GC_OK);

    job->launched = false;
    return status == GC_OK && launched ? gc_gpu_conclude_job(&job->job, &job->slot->verdicts)
                                       : status;
}
