/* Page-locked memory behind a plain pointer, whichever driver locks it. It is all thread-safe. */
#ifndef GC_PINNED_H
#define GC_PINNED_H

#include <stdbool.h>
#include <stddef.h>

/* A back end's allocator of pinned memory. `handle` carries whatever it needs to free the memory.
 */
struct gc_pinner {
    void *(*allocate)(void *context, size_t size, void **handle); /* NULL if it cannot */
    void (*release)(void *context, void *memory, size_t size, void *handle);
    void *context;
};

/*
 * Returns `size` bytes, or NULL when there is no memory. With no pinner, or one that refuses, they
 * are plain pages, locked as far as RLIMIT_MEMLOCK allows. The pinner must outlive the memory.
 */
void *gc_pinned_alloc(const struct gc_pinner *pinner, size_t size);

/* Frees the memory, wiping it first if it goes back to a driver. NULL is harmless. */
void gc_pinned_free(void *memory);

/* Whether the span lies in memory that `pinner` locked, so that its device can copy it directly. */
bool gc_pinned_by(const struct gc_pinner *pinner, const void *span, size_t size);

/* The plain pages themselves, for a pinner that registers memory with its driver. */
void *gc_pages_alloc(size_t size);
void gc_pages_free(void *pages, size_t size);

#endif
