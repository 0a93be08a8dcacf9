#include "kernels/gpu/packing.h"

#include <string.h>

enum { LEAST_DIRECT_ITEM = 256 << 10 }; /* a smaller one is packed sooner than a copy is queued */

static struct gc_bytes constants_of(const struct gc_operation *operation)
{
    return operation->constants ? operation->constants() : (struct gc_bytes){0};
}

/* The output of an item that may be rejected waits in the bounce buffer for its verdict. */
static bool is_direct(const struct gc_slice *slice, int c, const struct gc_pinner *pinner)
{
    const struct gc_operation *operation = slice->batch->operation;
    const struct gc_column *column = &slice->batch->columns[c];

    if (column->on_device || column->shared || (operation->columns[c].output && operation->rejects))
        return false;
    for (size_t i = 0; i < slice->count; i++) {
        struct gc_bytes bytes = gc_slice_bytes(slice, c, i);
        if (bytes.size < LEAST_DIRECT_ITEM || !gc_pinned_by(pinner, bytes.data, bytes.size))
            return false;
    }
    return true;
}

static void place_items(struct gc_packing *packing, int c, size_t room)
{
    bool output = packing->slice->batch->operation->columns[c].output;
    size_t *end = output ? &packing->out_size : &packing->in_size;

    packing->starts[c] = *end;
    *end += room;
}

/* Places the column, but for its items if they are direct. Says how much room those need. */
static gc_status plan_column(struct gc_packing *packing, int c, size_t *room)
{
    const struct gc_slice *slice = packing->slice;
    const struct gc_column *column = &slice->batch->columns[c];
    const struct gc_column_type *type = &slice->batch->operation->columns[c];
    struct gc_column_place *place = &packing->places[c];
    size_t largest = column->size,
           total = gc_packing_room(column->size) * (column->shared ? 1 : slice->count);

    if (column->offsets) {
        largest = total = 0;
        for (size_t i = 0; i < slice->count; i++) {
            size_t size = gc_column_size(column, gc_slice_item(slice, i));
            largest = gc_max(largest, size);
            total += gc_packing_room(size);
        }
    }
    if (largest > GC_MAX_GPU_ITEM)
        return gc_fail(GC_ERR_UNSUPPORTED, "on a GPU, one %s can have at most %d MiB", type->name,
                       (int)(GC_MAX_GPU_ITEM / GC_MIB));
    packing->largest = gc_max(packing->largest, largest);

    place->listed = column->offsets || (column->on_device && slice->order && !column->shared);
    if (place->listed) {
        place->start = packing->in_size;
        packing->in_size += slice->count * sizeof(struct gc_item_place);
    } else {
        place->size = (gc_u32)column->size;
        place->stride = column->shared      ? 0
                        : column->on_device ? place->size
                                            : gc_packing_room(place->size);
    }
    *room = total;
    if (!column->on_device && !packing->direct[c])
        place_items(packing, c, total);
    return GC_OK;
}

gc_status gc_packing_plan(struct gc_packing *packing, const struct gc_slice *slice,
                          const struct gc_pinner *pinner)
{
    const struct gc_operation *operation = slice->batch->operation;
    size_t rooms[GC_MAX_COLUMNS] = {0};
    gc_status status = GC_OK;

    *packing = (struct gc_packing){.slice = slice,
                                   .in_size = gc_packing_room(constants_of(operation).size)};
    for (int c = 0; status == GC_OK && c < gc_operation_columns(operation); c++) {
        packing->direct[c] = is_direct(slice, c, pinner);
        status = plan_column(packing, c, &rooms[c]);
    }
    packing->packed_in_size = packing->in_size;
    packing->packed_out_size = packing->out_size;
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        if (packing->direct[c])
            place_items(packing, c, rooms[c]);
    return status;
}

/* Items on the device are given by their distance from `buffer`, modulo 2^64. */
static void fill_column(struct gc_packing *packing, int c, uint8_t *packed, uintptr_t buffer)
{
    const struct gc_slice *slice = packing->slice;
    const struct gc_column *column = &slice->batch->columns[c];
    struct gc_column_place *place = &packing->places[c];
    bool copied =
        !column->on_device && !packing->direct[c] && !slice->batch->operation->columns[c].output;
    size_t count = place->listed || (copied && !column->shared) ? slice->count : 1;

    for (size_t i = 0, at = packing->starts[c]; i < count; i++) {
        struct gc_bytes bytes = gc_slice_bytes(slice, c, i);
        uint64_t start = column->on_device ? (uintptr_t)bytes.data - buffer : at;
        if (place->listed)
            ((struct gc_item_place *)(packed + place->start))[i] =
                (struct gc_item_place){start, bytes.size};
        else if (i == 0)
            place->start = start;
        if (copied)
            memcpy(packed + at, bytes.data, bytes.size);
        at += gc_packing_room(bytes.size);
    }
}

void gc_packing_fill(struct gc_packing *packing, uint8_t *packed, const void *in, const void *out)
{
    const struct gc_operation *operation = packing->slice->batch->operation;
    struct gc_bytes constants = constants_of(operation);

    if (constants.size > 0)
        memcpy(packed, constants.data, constants.size);
    for (int c = 0; c < gc_operation_columns(operation); c++)
        fill_column(packing, c, packed, (uintptr_t)(operation->columns[c].output ? out : in));
}

/* The last column goes first, so that a length is in place before the output that it measures. */
void gc_packing_scatter(const struct gc_packing *packing, const uint8_t *packed)
{
    const struct gc_slice *slice = packing->slice;
    const struct gc_batch *batch = slice->batch;

    for (int c = GC_MAX_COLUMNS - 1; c >= 0; c--) {
        if (!batch->operation->columns[c].output || batch->columns[c].on_device ||
            packing->direct[c])
            continue;
        for (size_t i = 0, at = packing->starts[c]; i < slice->count; i++) {
            size_t item = gc_slice_item(slice, i);
            struct gc_bytes result = gc_batch_result(batch, c, item);
            if (batch->passed[item])
                memcpy(result.data, packed + at, result.size);
            at += gc_packing_room(gc_column_size(&batch->columns[c], item));
        }
    }
}
