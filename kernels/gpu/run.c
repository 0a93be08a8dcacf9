/*
 * Runs a job on host memory through a GPU. It is cut into slices that take turns on two slots,
 * so one slice's copies overlap the other's kernel. Spans that the driver has not pinned, file
 * mappings above all, are never passed to it: they go through the slot's bounce buffer.
 */
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/base/xor.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/slot.h"

/* A slice on its way through a slot. */
struct turn {
    struct gc_slot *slot;
    struct gc_job slice;
    bool queued;
    bool bounces_in, bounces_out;
    bool keystream_only; /* the host XORs: half the bus traffic, a copy less, no plaintext sent */
};

static gc_status queue_slice(struct gc_gpu *gpu, struct turn *turn)
{
    const struct gc_job *slice = &turn->slice;
    struct gc_slot *slot = turn->slot;
    void *in = turn->keystream_only ? NULL : slot->in;
    size_t out_size = gc_job_output_size(slice);
    gc_status status = GC_OK;

    if (in && slice->in_size > 0) {
        if (turn->bounces_in)
            memcpy(slot->bounce, slice->in, slice->in_size);
        status = gpu->driver->upload(gpu, slot->queue, slot->in, 0,
                                     turn->bounces_in ? slot->bounce : slice->in, slice->in_size);
    }
    if (status == GC_OK)
        status = gc_gpu_launch_job(gpu, slot->queue, slice, slot->out, in, &slot->verdicts);
    if (status == GC_OK && out_size > 0)
        status =
            gpu->driver->download(gpu, slot->queue, turn->bounces_out ? slot->bounce : slice->out,
                                  slot->out, 0, out_size);
    return status;
}

static gc_status start_slice(struct gc_gpu *gpu, struct turn *turn, struct gc_job slice)
{
    enum gc_kernel kernel = slice.key->kernel;

    turn->slice = slice;
    turn->bounces_in = !gc_pinned_by(&gpu->pinner, slice.in, slice.in_size);
    turn->keystream_only = kernel == GC_KERNEL_COUNTER && turn->bounces_in;
    turn->bounces_out = kernel == GC_KERNEL_OPEN || turn->keystream_only ||
                        !gc_pinned_by(&gpu->pinner, slice.out, gc_job_output_size(&slice));

    /* A slot's first slice is its largest. */
    gc_status status = turn->slot ? GC_OK : gc_slot_take(gpu, &turn->slot, gc_gpu_job_room(&slice));
    if (status == GC_OK && (turn->bounces_in || turn->bounces_out))
        status = gc_slot_reserve_bounce(gpu, turn->slot, gc_gpu_job_room(&slice));
    if (status != GC_OK)
        return status;
    turn->queued = true;
    return queue_slice(gpu, turn);
}

static gc_status finish_slice(struct gc_gpu *gpu, struct turn *turn, struct gc_job *job)
{
    struct gc_job *slice = &turn->slice;
    if (!turn->queued)
        return GC_OK;
    turn->queued = false;

    gc_status status = gpu->driver->wait(gpu, turn->slot->queue);
    if (status != GC_OK)
        return status;
    status = gc_gpu_conclude_job(slice, &turn->slot->verdicts);
    if (turn->keystream_only)
        gc_xor(slice->out, slice->in, turn->slot->bounce, slice->out_size);
    else if (turn->bounces_out)
        memcpy(slice->out, turn->slot->bounce, slice->out_size);
    job->out_size += slice->out_size;
    return status;
}

gc_status gc_gpu_run(struct gc_device *device, struct gc_job *job)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    struct turn turns[2] = {{0}};
    size_t size = gc_round_up(gc_min(gc_max(job->in_size / 2, 512 * GC_KIB), 4 * GC_MIB),
                              job->key->framing.in_unit);
    size_t count = gc_max(gc_units(job->in_size, size), 1);
    gc_status status = GC_OK;

    job->out_size = 0;
    for (size_t i = 0; status == GC_OK && i < count + 2; i++) {
        status = finish_slice(gpu, &turns[i % 2], job);
        if (status == GC_OK && i < count)
            status = start_slice(gpu, &turns[i % 2], gc_job_slice(job, i * size, size));
    }

    for (size_t i = 0; i < 2; i++) {
        if (turns[i].queued)
            status = gc_slot_wait(gpu, turns[i].slot, status);
        gc_slot_give_back(gpu, turns[i].slot);
    }
    return status;
}
