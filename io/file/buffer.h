/* A buffer that grows. It is not wiped, so it holds no key. */
#ifndef GC_BUFFER_H
#define GC_BUFFER_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

/* Zeroed, it is empty. */
struct gc_buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Makes room for `more` bytes past `size`. On success `data` is not NULL. */
GC_CHECKED gc_status gc_buffer_reserve(struct gc_buffer *buffer, size_t more);

GC_CHECKED gc_status gc_buffer_append(struct gc_buffer *buffer, const void *data, size_t size);

/* Leaves it empty. */
void gc_buffer_free(struct gc_buffer *buffer);

#endif
