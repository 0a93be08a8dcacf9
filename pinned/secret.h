/* The one allocator for passwords, keys and schedules. */
#ifndef GC_SECRET_H
#define GC_SECRET_H

#include <stddef.h>

/*
 * Zeroed memory, aligned to 64 bytes, left out of core dumps and, as far as RLIMIT_MEMLOCK allows,
 * out of swap. NULL when there is none.
 */
void *gc_secret_alloc(size_t size);

/* Wipes and frees. NULL is harmless. */
void gc_secret_free(void *secret);

/* A memset to zero that the compiler may not remove. */
void gc_wipe(void *memory, size_t size);

#endif
