/*
 * How a slice of a batch lies in a GPU's two buffers. The input has the operation's constants, and
 * then for each column its list of places, if it needs one, and its items, if it is an input. Items
 * are aligned to 16 bytes. Columns that are on the device already stay where they are.
 *
 * Large items in pinned memory are copied directly. Their columns come last, and all that lies
 * before them is packed into the bounce buffer.
 */
#ifndef GC_PACKING_H
#define GC_PACKING_H

#include "kernels/base/numbers.h"
#include "kernels/job/operation.h"
#include "pinned/pinned.h"

struct gc_packing {
    const struct gc_slice *slice;
    size_t in_size, out_size;
    size_t packed_in_size, packed_out_size;
    bool direct[GC_MAX_COLUMNS];
    size_t largest; /* item of any column */
    struct gc_column_place places[GC_MAX_COLUMNS];
    size_t starts[GC_MAX_COLUMNS]; /* of each host column's items, in its buffer */
};

/* What an item takes in a buffer. */
static inline size_t gc_packing_room(size_t size)
{
    return gc_round_up(size, 16);
}

/* Fails if an item is too large for a GPU. */
GC_CHECKED gc_status gc_packing_plan(struct gc_packing *packing, const struct gc_slice *slice,
                                     const struct gc_pinner *pinner);

/* Writes packed_in_size bytes, and completes `places` for the device's buffers `in` and `out`. */
void gc_packing_fill(struct gc_packing *packing, uint8_t *packed, const void *in, const void *out);

/* Copies the outputs of the items that passed, from packed_out_size bytes, to their columns. */
void gc_packing_scatter(const struct gc_packing *packing, const uint8_t *packed);

#endif
