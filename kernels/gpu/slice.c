/* Runs a slice of a batch on a GPU: pack, upload, launch each step, download, check, scatter. */
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/gpu/packing.h"
#include "kernels/gpu/slot.h"
#include "kernels/gpu/timing.h"
#include "pinned/secret.h"

/* One item can fill a card, and the parts of a slice need little scratch memory. */
enum { MOST_PARTS_IN_ITEM = 1 << 16, MOST_PARTS_IN_SLICE = 1 << 21 };

struct trip {
    struct gc_gpu *gpu;
    const struct gc_slice *slice;
    const struct gc_operation *operation;
    struct gc_packing packing;
    struct gc_slot *slot;

    struct gc_gpu_call calls[GC_MAX_STEPS];
    int steps;
    struct gc_batch_launch launch;
    size_t scratch_size;
};

static gc_status plan_step(struct trip *trip, const struct gc_step *step, struct gc_gpu_call *call)
{
    struct gc_gpu *gpu = trip->gpu;
    gc_status status = gpu->driver->load(gpu, &call->kernel, step->module, GC_KERNEL_BATCH);
    if (status != GC_OK)
        return status;

    if (step->threads_per_item == GC_PER_PART || step->threads_per_item == GC_GROUP_PER_PART) {
        size_t parts = trip->slice->count * trip->launch.parts;
        size_t in_group = step->threads_per_item == GC_PER_PART ? call->kernel.threads : 1;
        call->groups = gc_gpu_groups(gpu, &call->kernel, gc_units(parts, in_group));
        return GC_OK;
    }
    size_t threads = step->threads_per_item == GC_WHOLE_GROUP ? call->kernel.threads
                                                              : gc_max(step->threads_per_item, 1);
    if (threads > call->kernel.threads)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s has too few threads in a group for %s",
                       gpu->device.name, trip->operation->name);
    size_t per_group = call->kernel.threads / threads * gc_max(step->items_per_thread, 1);
    call->groups = gc_gpu_groups(gpu, &call->kernel, gc_units(trip->slice->count, per_group));
    return GC_OK;
}

static size_t count_exact_parts(const struct trip *trip)
{
    size_t longest = 1;

    for (size_t i = 0; i < trip->slice->count; i++)
        longest = gc_max(longest, gc_slice_bytes(trip->slice, 0, i).size);
    return gc_units(longest, trip->operation->part_size);
}

static size_t count_parts(const struct trip *trip)
{
    if (trip->operation->steps[0].threads_per_item == GC_GROUP_PER_PART)
        return count_exact_parts(trip);

    size_t size = trip->operation->part_size, parts = size ? trip->packing.largest / size : 1;
    size_t most = gc_min(MOST_PARTS_IN_ITEM, MOST_PARTS_IN_SLICE / trip->slice->count);

    return gc_max(gc_min(parts, most), 1);
}

static gc_status plan(struct trip *trip)
{
    const struct gc_operation *operation = trip->operation;
    size_t count = trip->slice->count, groups = 0;

    gc_status status = gc_packing_plan(&trip->packing, trip->slice, &trip->gpu->pinner);
    size_t parts = count_parts(trip), part_scratch = count * operation->scratch_per_item;
    trip->launch = (struct gc_batch_launch){
        .count = (gc_u32)count,
        .parts = (gc_u32)parts,
        .part_scratch = part_scratch,
        .group_scratch = part_scratch + count * parts * operation->scratch_per_part,
        .scratch_per_item = (gc_u32)operation->scratch_per_item,
        .scratch_per_part = (gc_u32)operation->scratch_per_part,
        .scratch_per_group = (gc_u32)operation->scratch_per_group,
    };
    for (int i = 0; status == GC_OK && i < GC_MAX_STEPS && operation->steps[i].module; i++) {
        status = plan_step(trip, &operation->steps[i], &trip->calls[trip->steps++]);
        groups = gc_max(groups, trip->calls[i].groups);
    }
    memcpy(trip->launch.parameters, trip->slice->batch->parameters, sizeof trip->launch.parameters);
    trip->scratch_size = trip->launch.group_scratch + groups * operation->scratch_per_group;
    return status;
}

/* The bounce buffer carries the input, and then the output. */
static size_t bounce_size(const struct trip *trip)
{
    return gc_max(gc_max(trip->packing.packed_in_size, trip->packing.packed_out_size), 1);
}

/* Queues the copies of the direct columns that are outputs, or else of those that are inputs. */
static gc_status copy_directly(struct trip *trip, bool outputs)
{
    struct gc_gpu *gpu = trip->gpu;
    struct gc_slot *slot = trip->slot;
    gc_status status = GC_OK;

    for (int c = 0; c < GC_MAX_COLUMNS; c++) {
        if (!trip->packing.direct[c] || trip->operation->columns[c].output != outputs)
            continue;
        for (size_t i = 0, at = trip->packing.starts[c]; status == GC_OK && i < trip->slice->count;
             i++) {
            struct gc_bytes item = gc_slice_bytes(trip->slice, c, i);
            status =
                outputs
                    ? gpu->driver->download(gpu, slot->queue, item.data, slot->out, at, item.size)
                    : gpu->driver->upload(gpu, slot->queue, slot->in, at, item.data, item.size);
            at += gc_packing_room(item.size);
        }
    }
    return status;
}

static gc_status upload(struct trip *trip)
{
    struct gc_gpu *gpu = trip->gpu;
    struct gc_slot *slot = trip->slot;
    size_t size = trip->packing.packed_in_size;

    gc_packing_fill(&trip->packing, slot->bounce, slot->in, slot->out);
    memcpy(trip->launch.columns, trip->packing.places, sizeof trip->launch.columns);
    gc_status status =
        size > 0 ? gpu->driver->upload(gpu, slot->queue, slot->in, 0, slot->bounce, size) : GC_OK;
    return status == GC_OK ? copy_directly(trip, false) : status;
}

static gc_status launch(void *context)
{
    struct trip *trip = context;
    struct gc_slot *slot = trip->slot;

    gc_status status = gc_verdicts_reset(trip->gpu, &slot->verdicts, trip->slice->count);
    trip->launch.ticket = slot->verdicts.ticket;
    for (int i = 0; status == GC_OK && i < trip->steps; i++) {
        struct gc_gpu_call call = {trip->calls[i].kernel,
                                   trip->calls[i].groups,
                                   {slot->out, slot->in, slot->scratch, slot->verdicts.device},
                                   4,
                                   &trip->launch,
                                   sizeof trip->launch};
        trip->launch.task = trip->operation->steps[i].task;
        status = trip->gpu->driver->launch(trip->gpu, slot->queue, &call);
    }
    return status;
}

static gc_status download(struct trip *trip)
{
    struct gc_gpu *gpu = trip->gpu;
    struct gc_slot *slot = trip->slot;
    size_t size = trip->packing.packed_out_size;

    gc_status status =
        size > 0 ? gpu->driver->download(gpu, slot->queue, slot->bounce, slot->out, 0, size)
                 : GC_OK;
    if (status == GC_OK)
        status = copy_directly(trip, true);
    return status == GC_OK ? gc_verdicts_fetch(gpu, slot->queue, &slot->verdicts) : status;
}

static bool has_secrets(const struct gc_operation *operation)
{
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        if (operation->columns[c].secret || operation->columns[c].private_key)
            return true;
    return false;
}

/* Queues the wiping even after an `earlier` failure, which it then returns unchanged. */
static gc_status wipe_device(struct trip *trip, gc_status earlier)
{
    struct gc_slot *slot = trip->slot;
    void *buffers[] = {slot->in, slot->out, slot->scratch};
    size_t sizes[] = {trip->packing.in_size, trip->packing.out_size, trip->scratch_size};
    struct gc_outcome first;

    gc_outcome_save(&first, earlier);
    for (size_t i = 0; i < GC_COUNT(buffers); i++) {
        gc_status status =
            sizes[i] ? trip->gpu->driver->zero(trip->gpu, slot->queue, buffers[i], sizes[i])
                     : GC_OK;
        if (first.status == GC_OK)
            gc_outcome_save(&first, status);
    }
    return gc_outcome_restore(&first);
}

static gc_status conclude(const struct trip *trip)
{
    /* Copies, which the compiler need not load again after each store of the loop. */
    struct gc_verdicts verdicts = trip->slot->verdicts;
    struct gc_slice slice = *trip->slice;

    if (!gc_verdicts_complete(&verdicts))
        return gc_fail(GC_ERR_DEVICE, "%s left items of %s unfinished", trip->gpu->device.name,
                       trip->operation->name);
    for (size_t i = 0; i < slice.count; i++)
        gc_slice_finish(&slice, i, verdicts.host[i] == verdicts.ticket);
    gc_packing_scatter(&trip->packing, trip->slot->bounce);
    return GC_OK;
}

static gc_status travel(struct trip *trip, double *seconds)
{
    bool secret = has_secrets(trip->operation);

    gc_status status = upload(trip);
    if (status == GC_OK)
        status = seconds ? gc_gpu_time(trip->gpu, trip->slot, launch, trip, seconds) : launch(trip);
    if (status == GC_OK)
        status = download(trip);
    if (secret)
        status = wipe_device(trip, status);
    status = gc_slot_wait(trip->gpu, trip->slot, status);
    if (status == GC_OK)
        status = conclude(trip);
    if (secret)
        gc_wipe(trip->slot->bounce, bounce_size(trip));
    return status;
}

gc_status gc_gpu_time_slice(struct gc_device *device, const struct gc_slice *slice, double *seconds)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    struct trip trip = {.gpu = gpu, .slice = slice, .operation = slice->batch->operation};

    gc_status status = plan(&trip);
    if (status == GC_OK)
        status = gc_slot_take(gpu, &trip.slot,
                              gc_max(gc_max(trip.packing.in_size, trip.packing.out_size), 1));
    if (status == GC_OK)
        status = gc_slot_reserve_bounce(gpu, trip.slot, bounce_size(&trip));
    if (status == GC_OK)
        status = gc_slot_reserve_scratch(gpu, trip.slot, trip.scratch_size);
    if (status == GC_OK)
        status = travel(&trip, seconds);
    gc_slot_give_back(gpu, trip.slot);
    return status;
}

gc_status gc_gpu_run_slice(struct gc_device *device, const struct gc_slice *slice)
{
    return gc_gpu_time_slice(device, slice, NULL);
}
