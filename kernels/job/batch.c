#include "kernels/job/batch.h"

#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/job/operation.h"

bool gc_batch_is_uniform(const struct gc_batch *batch)
{
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        if (batch->columns[c].offsets)
            return false;
    return true;
}

bool gc_batch_is_on_device(const struct gc_batch *batch)
{
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        if (batch->columns[c].on_device)
            return true;
    return false;
}

static gc_status check_item(const struct gc_column *column, const struct gc_column_type *type,
                            size_t item)
{
    size_t offset = gc_column_offset(column, item), size = gc_column_size(column, item);

    if (column->offsets && (offset > column->size || size > column->size - offset))
        return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu lies outside its buffer", type->name,
                       item);
    if (type->size && size != type->size)
        return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu has %zu bytes, not %zu", type->name,
                       item, size, type->size);
    if (column->on_device && type->alignment &&
        ((uintptr_t)column->data + offset) % type->alignment)
        return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu must be aligned to %u bytes",
                       type->name, item, type->alignment);
    return GC_OK;
}

static gc_status check_column(const struct gc_column *column, const struct gc_column_type *type,
                              size_t count)
{
    if (!column->data && column->size > 0)
        return gc_fail(GC_ERR_ARGUMENT, "there is no buffer for the %s", type->name);
    if (column->shared && (type->output || column->offsets))
        return gc_fail(GC_ERR_ARGUMENT, "the items cannot share the %s", type->name);
    if (!column->offsets && !column->shared && column->size > PTRDIFF_MAX / count)
        return gc_fail(GC_ERR_ARGUMENT, "the buffer for the %s cannot be that large", type->name);

    gc_status status = GC_OK;
    size_t distinct = column->offsets ? count : gc_min(count, 2); /* the second shows the stride */
    for (size_t item = 0; status == GC_OK && item < distinct; item++)
        status = check_item(column, type, item);
    return status;
}

gc_status gc_batch_check(const struct gc_batch *batch)
{
    const struct gc_operation *operation = batch->operation;
    size_t distinct = gc_batch_is_uniform(batch) ? 1 : batch->count;
    gc_status status = GC_OK;

    if (batch->count == 0)
        return GC_OK;
    if (operation->distrusts_gpu && gc_batch_is_on_device(batch))
        return gc_fail(GC_ERR_ARGUMENT, "the CPU checks %s, so it cannot use device memory",
                       operation->name);
    for (int c = 0; status == GC_OK && c < gc_operation_columns(operation); c++)
        status = check_column(&batch->columns[c], &operation->columns[c], batch->count);
    for (size_t item = 0; status == GC_OK && operation->check && item < distinct; item++)
        status = operation->check(batch, item);
    return status;
}

struct gc_bytes gc_batch_result(const struct gc_batch *batch, int column, size_t item)
{
    struct gc_bytes bytes = gc_batch_bytes(batch, column, item);
    int length_column = batch->operation->columns[column].length_column;

    if (length_column && !batch->columns[length_column].on_device) {
        uint32_t length;
        memcpy(&length, gc_batch_bytes(batch, length_column, item).data, sizeof length);
        bytes.size = gc_min(bytes.size, length);
    }
    return bytes;
}

void gc_slice_zero_rejected(const struct gc_slice *slice)
{
    const struct gc_batch *batch = slice->batch;

    if (!slice->order && slice->count > 0 &&
        !memchr(batch->passed + slice->first, false, slice->count))
        return;
    for (size_t i = 0; i < slice->count; i++) {
        if (batch->passed[gc_slice_item(slice, i)])
            continue;
        for (int c = 0; c < GC_MAX_COLUMNS; c++) {
            struct gc_bytes bytes = gc_slice_bytes(slice, c, i);
            if (batch->operation->columns[c].output && !batch->columns[c].on_device)
                memset(bytes.data, 0, bytes.size);
        }
    }
}
