/*
 * A job's way through a GPU. It is cut into slices that take turns on two lanes, so one slice's
 * copies overlap the other's kernel. Spans that the driver has not pinned, file mappings above all,
 * are never shown to it: they go through the lane's staging buffer.
 */
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/base/xor.h"
#include "kernels/gpu/lane.h"
#include "kernels/gpu/result.h"

struct flight {
    struct gc_lane *lane;
    struct gc_job slice;
    bool airborne;
    bool staged_in, staged_out;
    bool keystream_only; /* the host XORs: half the bus traffic, a copy less, no plaintext sent */
};

static gc_status queue_slice(struct gc_gpu *gpu, struct flight *flight)
{
    const struct gc_job *slice = &flight->slice;
    struct gc_lane *lane = flight->lane;
    struct gc_gpu_call call;

    gc_status status = gc_gpu_prepare(gpu, &call, slice);
    call.in = flight->keystream_only ? NULL : lane->in;
    call.out = lane->out;
    if (status == GC_OK && call.in && slice->in_size > 0) {
        if (flight->staged_in)
            memcpy(lane->staging, slice->in, slice->in_size);
        status = gpu->driver->upload(gpu, lane->stream, lane->in,
                                     flight->staged_in ? lane->staging : slice->in, slice->in_size);
    }
    if (status == GC_OK)
        status = gpu->driver->launch(gpu, lane->stream, &call);
    if (status == GC_OK)
        status = gpu->driver->download(gpu, lane->stream,
                                       flight->staged_out ? lane->staging : slice->out, lane->out,
                                       gc_result_size(slice));
    return status;
}

static gc_status take_off(struct gc_gpu *gpu, struct flight *flight, struct gc_job slice)
{
    enum gc_kernel kernel = slice.key->kernel;

    flight->slice = slice;
    flight->staged_in = !gc_pinned_by(&gpu->pinner, slice.in, slice.in_size);
    flight->keystream_only = kernel == GC_KERNEL_COUNTER && flight->staged_in;
    flight->staged_out = kernel == GC_KERNEL_OPEN || flight->keystream_only ||
                         !gc_pinned_by(&gpu->pinner, slice.out, gc_result_size(&slice));

    /* A lane's first slice is its largest. */
    gc_status status =
        flight->lane ? GC_OK : gc_lane_take(gpu, &flight->lane, gc_result_room(&slice));
    if (status == GC_OK && (flight->staged_in || flight->staged_out))
        status = gc_lane_stage(gpu, flight->lane, gc_result_room(&slice));
    if (status != GC_OK)
        return status;
    flight->airborne = true;
    return queue_slice(gpu, flight);
}

static gc_status land(struct gc_gpu *gpu, struct flight *flight, struct gc_job *job)
{
    struct gc_job *slice = &flight->slice;
    if (!flight->airborne)
        return GC_OK;
    flight->airborne = false;

    gc_status status = gpu->driver->wait(gpu, flight->lane->stream);
    if (status != GC_OK)
        return status;
    if (flight->keystream_only) {
        gc_xor(slice->out, slice->in, flight->lane->staging, slice->in_size);
        slice->out_size = slice->in_size;
    } else {
        status = gc_result_deliver(slice, flight->staged_out ? flight->lane->staging : slice->out);
    }
    job->out_size += slice->out_size;
    return status;
}

gc_status gc_gpu_run(struct gc_device *device, struct gc_job *job)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    struct flight flights[2] = {{0}};
    size_t size = gc_round_up(gc_min(gc_max(job->in_size / 2, 512 * GC_KIB), 4 * GC_MIB),
                              job->key->framing.in_unit);
    size_t count = gc_max(gc_units(job->in_size, size), 1);
    gc_status status = GC_OK;

    job->out_size = 0;
    for (size_t i = 0; status == GC_OK && i < count + 2; i++) {
        status = land(gpu, &flights[i % 2], job);
        if (status == GC_OK && i < count)
            status = take_off(gpu, &flights[i % 2], gc_job_slice(job, i * size, size));
    }

    struct gc_outcome outcome;
    gc_outcome_save(&outcome, status);
    for (size_t i = 0; i < 2; i++) {
        if (flights[i].airborne)
            (void)gpu->driver->wait(gpu, flights[i].lane->stream);
        gc_lane_give_back(gpu, flights[i].lane);
    }
    return gc_outcome_restore(&outcome);
}
