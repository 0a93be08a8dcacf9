#include "io/file/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernels/base/numbers.h"

#define HUGE_PAGE_SIZE (2 * GC_MIB)

/* Faulting in small pages would take longer than filling them. */
static void *allocate(size_t size)
{
    void *memory;

    if (size < HUGE_PAGE_SIZE)
        return malloc(size);
    if (posix_memalign(&memory, HUGE_PAGE_SIZE, size) != 0)
        return NULL;
    (void)madvise(memory, gc_round_down(size, HUGE_PAGE_SIZE), MADV_HUGEPAGE);
    return memory;
}

gc_status gc_buffer_reserve(struct gc_buffer *buffer, size_t more)
{
    if (buffer->data && more <= buffer->capacity - buffer->size)
        return GC_OK;

    size_t capacity = buffer->size + gc_max(gc_max(more, buffer->size), 64);
    uint8_t *data = more < SIZE_MAX / 2 ? allocate(capacity) : NULL;
    if (!data)
        return gc_fail_memory();
    if (buffer->data)
        memcpy(data, buffer->data, buffer->size);
    free(buffer->data);
    buffer->data = data;
    buffer->capacity = capacity;
    return GC_OK;
}

gc_status gc_buffer_append(struct gc_buffer *buffer, const void *data, size_t size)
{
    gc_status status = gc_buffer_reserve(buffer, size);

    if (status == GC_OK && size > 0) {
        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
    return status;
}

void gc_buffer_free(struct gc_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct gc_buffer){0};
}
