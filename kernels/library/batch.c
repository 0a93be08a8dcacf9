/* From a caller's columns to a batch of the engine. */
#include "kernels/library/batch.h"

#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

static gc_status take_column(struct gc_column *to, const gpucrypt_column *from, const char *name)
{
    bool narrow = from->flags & GPUCRYPT_COLUMN_32;
    uintptr_t arrays = (uintptr_t)from->offsets | (uintptr_t)from->sizes;

    if (from->flags & ~(GPUCRYPT_COLUMN_SHARED | GPUCRYPT_COLUMN_32 | GPUCRYPT_COLUMN_CUDA))
        return gc_fail(GC_ERR_ARGUMENT, "unknown flags for the %s", name);
    if (from->sizes && !from->offsets)
        return gc_fail(GC_ERR_ARGUMENT, "there are sizes but no offsets for the %s", name);
    if (arrays % (narrow ? sizeof(uint32_t) : sizeof(uint64_t)) != 0)
        return gc_fail(GC_ERR_ARGUMENT, "the offsets or sizes for the %s are not aligned", name);
    *to = (struct gc_column){
        .data = from->data,
        .size = from->size,
        .offsets = from->offsets,
        .sizes = from->sizes,
        .narrow = narrow,
        .shared = from->flags & GPUCRYPT_COLUMN_SHARED,
        .on_device = from->flags & GPUCRYPT_COLUMN_CUDA && from->size > 0,
    };
    return GC_OK;
}

static size_t buffer_size(const struct gc_batch *batch, int c)
{
    const struct gc_column *column = &batch->columns[c];
    return column->offsets || column->shared ? column->size : column->size * batch->count;
}

static bool overlap(const struct gc_batch *batch, int a, int b)
{
    uintptr_t start_a = (uintptr_t)batch->columns[a].data, size_a = buffer_size(batch, a);
    uintptr_t start_b = (uintptr_t)batch->columns[b].data, size_b = buffer_size(batch, b);
    return size_a > 0 && size_b > 0 && (start_a - start_b < size_b || start_b - start_a < size_a);
}

static gc_status check_overlaps(const struct gc_batch *batch, const bool *random)
{
    const struct gc_column_type *types = batch->operation->columns;

    for (int a = 0; a < GC_MAX_COLUMNS; a++)
        for (int b = 0; (types[a].output || random[a]) && b < GC_MAX_COLUMNS; b++)
            if (a != b && overlap(batch, a, b))
                return gc_fail(GC_ERR_ARGUMENT, "the buffers for the %s and the %s overlap",
                               types[a].name, types[b].name);
    return GC_OK;
}

static gc_status draw(const struct gc_batch *batch, int c)
{
    const struct gc_column *column = &batch->columns[c];
    const char *name = batch->operation->columns[c].name;
    size_t size = buffer_size(batch, c);

    if (column->offsets || column->shared || column->on_device)
        return gc_fail(GC_ERR_ARGUMENT,
                       "a random %s needs host memory for each item, with no offsets", name);
    for (size_t at = 0; at < size; at += GC_GIB) /* sizes are ints */
        if (RAND_bytes((uint8_t *)column->data + at, (int)gc_min(size - at, GC_GIB)) != 1)
            return gc_fail_libcrypto("cannot draw a random %s", name);
    return GC_OK;
}

static gc_status run(gpucrypt_engine *engine, const struct gc_batch *batch,
                     const struct gc_public_call *call)
{
    struct gc_cuda_place place = {0};
    struct gc_batch first = *batch;

    first.count = 1; /* enough to vouch for each buffer; the engine checks the other items */
    gc_status status = gc_batch_check(&first);
    if (status == GC_OK)
        status = check_overlaps(batch, call->random);
    for (int c = 0; status == GC_OK && c < GC_MAX_COLUMNS; c++)
        if (batch->columns[c].on_device)
            status = gc_public_locate(&place, engine, batch->operation->columns[c].name,
                                      batch->columns[c].data, buffer_size(batch, c));
    for (int c = 0; status == GC_OK && c < GC_MAX_COLUMNS; c++)
        if (call->random[c])
            status = draw(batch, c);
    if (status != GC_OK)
        return status;
    return gc_engine_run_batch(place.engine ? place.engine : engine->host, batch);
}

gc_status gc_public_refuse_batch(const gpucrypt_batch *batch, gc_status status)
{
    if (batch && batch->passed)
        memset(batch->passed, false, batch->count);
    return status;
}

gc_status gc_public_run_batch(const gpucrypt_batch *batch, const struct gc_public_call *call)
{
    if (!batch || !batch->engine)
        return gc_public_refuse_batch(batch, gc_fail_null());
    struct gc_batch inner = {call->operation,
                             batch->count,
                             batch->passed,
                             .key = call->key,
                             .keys_on_gpu = call->keys_on_gpu,
                             .stream = batch->stream};
    memcpy(inner.parameters, call->parameters, sizeof inner.parameters);

    gc_status status = gc_public_refuse_batch(batch, gc_public_check_process(batch->engine));
    for (int c = 0; status == GC_OK && c < GC_MAX_COLUMNS; c++)
        if (call->columns[c])
            status =
                take_column(&inner.columns[c], call->columns[c], call->operation->columns[c].name);
    if (status != GC_OK || batch->count == 0)
        return status;

    bool *unwanted = batch->passed ? NULL : (inner.passed = malloc(batch->count));
    status = inner.passed ? run(batch->engine, &inner, call) : gc_fail_memory();
    free(unwanted);
    return status;
}

gpucrypt_status gc_public_run_with_keys(const gpucrypt_batch *batch, struct gc_public_call call,
                                        bool complete, unsigned flags)
{
    if (!complete)
        return gc_public_status(gc_public_refuse_batch(batch, gc_fail_null()));
    if (flags & ~GPUCRYPT_KEYS_ON_GPU)
        return gc_public_status(
            gc_public_refuse_batch(batch, gc_fail(GC_ERR_ARGUMENT, "unknown flags")));
    call.keys_on_gpu = flags & GPUCRYPT_KEYS_ON_GPU;
    return gc_public_status(gc_public_run_batch(batch, &call));
}
