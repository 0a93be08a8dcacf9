/*
 * A batch is many independent items of one operation. Like a job it is pure, so any device can take
 * any items in any order, and do them again after a failure. gc_engine_run_batch() runs one:
 *
 *     struct gc_batch batch = {&gc_operation_sha256, count, passed, .columns = {
 *         [GC_HASH_MESSAGE] = {.data = text, .size = text_size, .offsets = offsets},
 *         [GC_HASH_DIGEST] = {.data = digests, .size = 32}}};
 *
 * operation.h says how to add an operation.
 */
#ifndef GC_BATCH_H
#define GC_BATCH_H

#include <openssl/types.h>
#include <stddef.h>

#include "kernels/base/status.h"
#include "kernels/modes/batch_launch.h"

/*
 * One input or output of every item. A zeroed column gives each item no bytes. An output overlaps
 * no other item or column.
 *
 *   plain     item i is the `size` bytes at data + i * size
 *   shared    every item is the `size` bytes at data; for inputs only
 *   offsets   item i starts at data + offsets[i], and has sizes[i] bytes. Without `sizes` it ends
 *             at offsets[i + 1], as in Arrow. All items lie within the `size` bytes at data.
 */
struct gc_column {
    const void *data; /* written to, if it is an output */
    size_t size;
    const void *offsets, *sizes; /* uint64_t, in host memory */
    bool narrow;                 /* they are uint32_t instead */
    bool shared;
    bool on_device; /* `data` is in the memory of the engine's CUDA device */
};

struct gc_batch {
    const struct gc_operation *operation;
    size_t count;

    /* The result for each item. One that was rejected has its outputs zeroed. */
    bool *passed;

    struct gc_column columns[GC_MAX_COLUMNS];
    uint32_t parameters[GC_MAX_PARAMETERS]; /* never secret: drivers keep copies of them */

    EVP_PKEY *key; /* for RSA, whose items all share one: it is too dear to make for each slice */

    /* Lets a private key go to a GPU. Without it, even a named back end leaves those to the CPU. */
    bool keys_on_gpu;

    /*
     * How many items like these later batches will bring, from which "auto" judges if a GPU will
     * pay. A batch of no items can announce them too, if its columns give sizes and no offsets.
     */
    uint64_t more;

    void *stream; /* if a column is on the device: the CUDA stream whose work comes first */
};

struct gc_bytes {
    uint8_t *data;
    size_t size;
};

static inline uint64_t gc_column_entry(const struct gc_column *column, const void *array, size_t i)
{
    return column->narrow ? ((const uint32_t *)array)[i] : ((const uint64_t *)array)[i];
}

static inline size_t gc_column_offset(const struct gc_column *column, size_t item)
{
    if (column->offsets)
        return gc_column_entry(column, column->offsets, item);
    return column->shared ? 0 : item * column->size;
}

static inline size_t gc_column_size(const struct gc_column *column, size_t item)
{
    if (!column->offsets)
        return column->size;
    if (column->sizes)
        return gc_column_entry(column, column->sizes, item);
    return gc_column_offset(column, item + 1) - gc_column_offset(column, item);
}

/* The address is never NULL, so that it suits memcpy() even when there are no bytes. */
static inline struct gc_bytes gc_batch_bytes(const struct gc_batch *batch, int column, size_t item)
{
    const struct gc_column *from = &batch->columns[column];
    uint8_t *data = from->data ? (uint8_t *)from->data + gc_column_offset(from, item) : NULL;
    return (struct gc_bytes){data ? data : (uint8_t *)"", gc_column_size(from, item)};
}

/* Whether all items have the same sizes, since no column has offsets. */
bool gc_batch_is_uniform(const struct gc_batch *batch);

bool gc_batch_is_on_device(const struct gc_batch *batch);

/* Fails, naming the item and the column, unless the batch is as its operation wants it. */
GC_CHECKED gc_status gc_batch_check(const struct gc_batch *batch);

/* The items of a batch that one device takes at once. They are numbered from 0 to count - 1. */
struct gc_slice {
    const struct gc_batch *batch;
    const size_t *order; /* a permutation of the batch's items, or NULL */
    size_t first, count; /* within that order */
};

static inline size_t gc_slice_item(const struct gc_slice *slice, size_t i)
{
    return slice->order ? slice->order[slice->first + i] : slice->first + i;
}

static inline struct gc_bytes gc_slice_bytes(const struct gc_slice *slice, int column, size_t i)
{
    return gc_batch_bytes(slice->batch, column, gc_slice_item(slice, i));
}

/* An item counts as rejected until this says otherwise. */
static inline void gc_slice_finish(const struct gc_slice *slice, size_t i, bool passed)
{
    slice->batch->passed[gc_slice_item(slice, i)] = passed;
}

/* Zeros the outputs, in host memory, of the items that have not passed. */
void gc_slice_zero_rejected(const struct gc_slice *slice);

#endif
