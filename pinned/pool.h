/* Pinning is slow, so a pool keeps the buffers it is given back. All calls are thread-safe. */
#ifndef GC_POOL_H
#define GC_POOL_H

#include "pinned/pinned.h"

struct gc_pool;

/* NULL when there is no memory. `pinner` is as for gc_pinned_alloc(). */
struct gc_pool *gc_pool_create(const struct gc_pinner *pinner);

/* Every buffer must have been put back. NULL is harmless. */
void gc_pool_destroy(struct gc_pool *pool);

/* A buffer of at least `size` bytes, holding whatever its last user left; or NULL. */
void *gc_pool_get(struct gc_pool *pool, size_t size);

/* NULL is harmless. */
void gc_pool_put(struct gc_pool *pool, void *memory);

/* How many buffers the pool has had to allocate so far. */
size_t gc_pool_allocations(struct gc_pool *pool);

#endif
