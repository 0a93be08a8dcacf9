#include "kernels/engine/slicer.h"

#include <stdlib.h>

#include "kernels/base/numbers.h"

enum { CLASSES = 128 };

/* Bounds on a GPU's slice. The items are a multiple of an H100's 132 units times 2048 threads. */
enum { MOST_GPU_ITEMS = 270336, USUAL_SLICE_SIZE = 16 << 20, MOST_SCRATCH = 512 << 20 };

static const double most_cost_ratio = 16; /* between a GPU slice's first item and its last */
static const double least_cpu_slice = 50e-6, most_cpu_slice = 2e-3;
static const double gpu_latency = 200e-6; /* of a slice's copies, launch and wait */

static double cost_of(const struct gc_slice *slice, size_t i)
{
    return slice->batch->operation->cost(slice->batch, gc_slice_item(slice, i));
}

/* Two classes to each power of two. The dearest is 0. */
static unsigned class_of(double cost)
{
    uint64_t ticks = (uint64_t)(cost < 1e9 ? cost * 1e9 : 1e18) | 2;
    unsigned zeros = (unsigned)__builtin_clzll(ticks);
    return 2 * zeros + (~ticks >> (62 - zeros) & 1);
}

/* A counting sort by class, which keeps neighbours in memory together. */
static gc_status sort(struct gc_slicer *slicer)
{
    const struct gc_batch *batch = slicer->batch;
    size_t places[CLASSES] = {0};
    unsigned dearest = CLASSES, cheapest = 0;

    for (size_t item = 0; item < batch->count; item++) {
        double cost = batch->operation->cost(batch, item);
        slicer->cost += cost;
        unsigned class = class_of(cost);
        places[class]++;
        dearest = class < dearest ? class : dearest;
        cheapest = class > cheapest ? class : cheapest;
    }
    if (batch->count < 2 || cheapest - dearest <= batch->operation->unsorted_classes)
        return GC_OK;

    slicer->order = calloc(batch->count, sizeof *slicer->order);
    if (!slicer->order)
        return gc_fail_memory();
    for (size_t i = 0, start = 0; i < CLASSES; i++) {
        start += places[i];
        places[i] = start - places[i];
    }
    for (size_t item = 0; item < batch->count; item++)
        slicer->order[places[class_of(batch->operation->cost(batch, item))]++] = item;
    return GC_OK;
}

gc_status gc_slicer_begin(struct gc_slicer *slicer, const struct gc_batch *batch, unsigned threads)
{
    *slicer = (struct gc_slicer){batch, threads, .uniform = gc_batch_is_uniform(batch)};
    if (!slicer->uniform)
        return sort(slicer);
    slicer->cost = batch->operation->cost(batch, 0) * (double)batch->count;
    return GC_OK;
}

void gc_slicer_release(struct gc_slicer *slicer)
{
    free(slicer->order);
    slicer->order = NULL;
}

static struct gc_slice rest_of(const struct gc_slicer *slicer)
{
    return (struct gc_slice){slicer->batch, slicer->order, slicer->next,
                             slicer->batch->count - slicer->next};
}

struct gc_slice gc_slicer_for_cpu(const struct gc_slicer *slicer)
{
    struct gc_slice slice = rest_of(slicer);
    double share = slicer->cost / slicer->threads / 4;

    share = share < least_cpu_slice ? least_cpu_slice : share;
    share = share > most_cpu_slice ? most_cpu_slice : share;
    size_t count = (size_t)(share / cost_of(&slice, 0)) + 1;
    slice.count =
        gc_min(slice.count, gc_round_up(count, gc_max(slice.batch->operation->bundle, 1)));
    return slice;
}

/* Counts what an item adds to a GPU's buffers: its bytes, their padding, and its place. */
static size_t packed_size(const struct gc_slice *slice, size_t i)
{
    size_t size = 1;

    for (int c = 0; c < GC_MAX_COLUMNS; c++) {
        const struct gc_column *column = &slice->batch->columns[c];
        if (!column->shared && !column->on_device)
            size += gc_round_up(gc_column_size(column, gc_slice_item(slice, i)), 16);
        if (column->offsets)
            size += sizeof(struct gc_item_place);
    }
    return size;
}

/* Whether the items are alike in cost and the same in packed size, so that any one tells. */
static bool packs_evenly(const struct gc_slicer *slicer)
{
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        if (slicer->batch->columns[c].offsets && !slicer->batch->columns[c].on_device)
            return false;
    return !slicer->order;
}

struct gc_slice gc_slicer_for_gpu(const struct gc_slicer *slicer)
{
    const struct gc_operation *operation = slicer->batch->operation;
    struct gc_slice slice = rest_of(slicer);
    size_t room = operation->slice_size ? operation->slice_size : USUAL_SLICE_SIZE;
    size_t most =
        gc_min(MOST_GPU_ITEMS,
               MOST_SCRATCH / gc_max(operation->scratch_per_item + operation->scratch_per_part, 1));
    bool even = packs_evenly(slicer);
    size_t used = packed_size(&slice, 0), count = even ? gc_max(room / used, 1) : 1;
    double least_cost = cost_of(&slice, 0) / most_cost_ratio;

    most = gc_min(most, slice.count);
    for (; !even && count < most; count++) {
        used += packed_size(&slice, count);
        if (used > room || cost_of(&slice, count) < least_cost)
            break;
    }
    slice.count = gc_min(count, most);
    return slice;
}

static double saving(const struct gc_slicer *slicer, double longest, double total)
{
    const struct gc_operation *operation = slicer->batch->operation;
    double on_cpu = total / slicer->threads > longest ? total / slicer->threads : longest;
    double filled = longest * operation->gpu_items;
    double saved = on_cpu - gpu_latency - (filled > total ? filled : total) / operation->gpu_cores;

    return saved > 0 ? saved : 0;
}

double gc_slicer_saving(const struct gc_slicer *slicer, const struct gc_slice *slice)
{
    double longest = cost_of(slice, 0), total = longest * (double)slice->count;

    for (size_t i = 1; !slicer->uniform && i < slice->count; i++)
        total += cost_of(slice, i) - longest;
    return saving(slicer, longest, total);
}

double gc_slicer_later_saving(const struct gc_slicer *slicer)
{
    const struct gc_batch *batch = slicer->batch;
    double mean =
        slicer->uniform ? batch->operation->cost(batch, 0) : slicer->cost / (double)batch->count;

    return saving(slicer, mean, mean * (double)batch->more);
}
