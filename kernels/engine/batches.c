#include "kernels/engine/batches.h"

#include "kernels/base/numbers.h"
#include "kernels/engine/slicer.h"

/* Enough that packing, copies and kernels overlap. Each has pinned buffers of its own. */
enum { MOST_GPU_SLICES = 4 };

struct spread {
    struct gc_batch_devices devices;
    struct gc_workers *workers;

    pthread_mutex_t lock;
    struct gc_slicer slicer;
    unsigned on_gpu;  /* slices in flight under "auto" */
    size_t cpu_until; /* the items before this one do not repay a GPU */
    bool failed;
};

/* The lock is held. */
static bool choose_gpu(struct spread *spread, struct gc_slice *slice)
{
    if (spread->on_gpu == MOST_GPU_SLICES || spread->slicer.next < spread->cpu_until)
        return false;
    *slice = gc_slicer_for_gpu(&spread->slicer);
    if (gc_slicer_saving(&spread->slicer, slice) <= 0) {
        spread->cpu_until = slice->first + slice->count;
        return false;
    }
    spread->on_gpu++;
    return true;
}

/* The slice is empty when none is left. Returns whether it is for the GPU that "auto" has ready. */
static bool take(struct spread *spread, struct gc_slice *slice, bool gpu_ready)
{
    struct gc_slicer *slicer = &spread->slicer;
    bool for_gpu = false;

    pthread_mutex_lock(&spread->lock);
    if (spread->failed || slicer->next == slicer->batch->count) {
        slice->count = 0;
    } else if (spread->devices.gpu) {
        *slice = gc_slicer_for_gpu(slicer);
    } else {
        for_gpu = gpu_ready && choose_gpu(spread, slice);
        if (!for_gpu)
            *slice = gc_slicer_for_cpu(slicer);
    }
    slicer->next += slice->count;
    pthread_mutex_unlock(&spread->lock);
    return for_gpu;
}

struct redo {
    struct gc_device *cpu;
    struct gc_slice slice;
    size_t step;
};

/* Runs each stretch of items that have not passed, within one step of the slice. */
static gc_status redo_step(void *context, uint64_t index)
{
    const struct redo *redo = context;
    const struct gc_slice *slice = &redo->slice;
    size_t end = gc_min((index + 1) * redo->step, slice->count);
    gc_status status = GC_OK;

    for (size_t i = index * redo->step; status == GC_OK && i < end; i++) {
        struct gc_slice part = {slice->batch, slice->order, slice->first + i, 0};
        for (; i < end && !slice->batch->passed[gc_slice_item(slice, i)]; i++)
            part.count++;
        if (part.count > 0)
            status = redo->cpu->backend->run_slice(redo->cpu, &part);
    }
    return status;
}

static bool all_passed(const struct gc_slice *slice)
{
    for (size_t i = 0; i < slice->count; i++)
        if (!slice->batch->passed[gc_slice_item(slice, i)])
            return false;
    return true;
}

struct judging {
    const struct gc_slice *slice;
    _Atomic size_t wrong;
};

static gc_status judge_item(void *context, uint64_t i)
{
    struct judging *judging = context;
    const struct gc_batch *batch = judging->slice->batch;
    size_t item = gc_slice_item(judging->slice, i);

    if (batch->passed[item] && !batch->operation->is_right(batch, item)) {
        batch->passed[item] = false;
        judging->wrong++;
    }
    return GC_OK;
}

/* Rejects the wrong items that a GPU has passed, if the operation wants that, and then fails. */
static gc_status judge(const struct spread *spread, const struct gc_slice *slice,
                       const struct gc_device *gpu)
{
    const struct gc_batch *batch = slice->batch;
    struct judging judging = {.slice = slice};
    gc_status status = GC_OK;

    if (batch->operation->distrusts_gpu)
        status = gc_workers_spread(spread->workers, slice->count, judge_item, &judging);
    return judging.wrong == 0 ? status
                              : gc_fail(GC_ERR_DEVICE, "%s gave a wrong result for %s", gpu->name,
                                        batch->operation->name);
}

static gc_status run_slice(const struct spread *spread, const struct gc_slice *slice)
{
    struct gc_device *gpu = spread->devices.gpu, *device = gpu ? gpu : spread->devices.cpu;

    gc_status status = device->backend->run_slice(device, slice);
    return status == GC_OK && gpu ? judge(spread, slice, gpu) : status;
}

/* The CPU does again whatever the GPU has not passed, so a faulty one cannot reject a good item. */
static gc_status try_gpu(struct spread *spread, const struct gc_slice *slice)
{
    const struct gc_device *gpu = gc_auto_try_slice(spread->devices.chooser, slice);

    pthread_mutex_lock(&spread->lock);
    spread->on_gpu--;
    pthread_mutex_unlock(&spread->lock);
    if (judge(spread, slice, gpu) != GC_OK)
        gc_auto_retire(spread->devices.chooser);
    if (all_passed(slice))
        return GC_OK;

    size_t step = gc_round_up(gc_units(slice->count, 4 * (size_t)spread->slicer.threads),
                              gc_max(slice->batch->operation->bundle, 1));
    struct redo redo = {spread->devices.cpu, *slice, step};
    return gc_workers_spread(spread->workers, gc_units(slice->count, step), redo_step, &redo);
}

static gc_status take_slices(void *context, uint64_t index)
{
    struct spread *spread = context;
    struct gc_auto *chooser = spread->devices.chooser;
    struct gc_slice slice = {0};
    gc_status status = GC_OK;

    (void)index;
    do {
        if (take(spread, &slice, chooser && gc_auto_enter(chooser)))
            status = try_gpu(spread, &slice);
        else if (slice.count > 0)
            status = run_slice(spread, &slice);
        if (chooser)
            gc_auto_leave(chooser);
        gc_slice_zero_rejected(&slice);
    } while (status == GC_OK && slice.count > 0);

    pthread_mutex_lock(&spread->lock);
    spread->failed |= status != GC_OK;
    pthread_mutex_unlock(&spread->lock);
    return status;
}

/* The seconds that a running GPU would save on the whole batch. */
static double total_saving(struct gc_slicer slicer)
{
    double total = 0;

    while (slicer.next < slicer.batch->count) {
        struct gc_slice slice = gc_slicer_for_gpu(&slicer);
        total += gc_slicer_saving(&slicer, &slice);
        slicer.next += slice.count;
    }
    return total;
}

static gc_status run(struct spread *spread)
{
    const struct gc_slicer *slicer = &spread->slicer;
    const struct gc_batch *batch = slicer->batch;

    if (spread->devices.chooser) {
        double now = total_saving(*slicer), later = gc_slicer_later_saving(slicer);
        if (now + later > 0)
            gc_auto_offer(spread->devices.chooser, batch->operation, now, later);
        else
            spread->devices.chooser = NULL;
    }
    if (batch->count == 0)
        return GC_OK;
    size_t first = (spread->devices.gpu ? gc_slicer_for_gpu : gc_slicer_for_cpu)(slicer).count;
    size_t threads = gc_min(gc_units(batch->count, first),
                            spread->devices.gpu ? MOST_GPU_SLICES : slicer->threads);
    return gc_workers_spread(spread->workers, threads, take_slices, spread);
}

gc_status gc_batch_spread(const struct gc_batch *batch, struct gc_workers *workers,
                          struct gc_batch_devices devices)
{
    struct spread spread = {devices, workers, .lock = PTHREAD_MUTEX_INITIALIZER};

    gc_status status = gc_slicer_begin(&spread.slicer, batch, gc_workers_count(workers));
    if (status == GC_OK)
        status = run(&spread);
    gc_slicer_release(&spread.slicer);
    return status;
}
