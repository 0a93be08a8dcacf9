#include "pinned/pool.h"

#include <pthread.h>
#include <stdlib.h>

struct buffer {
    void *memory;
    size_t size;
    bool idle;
    struct buffer *next;
};

struct gc_pool {
    const struct gc_pinner *pinner;
    pthread_mutex_t lock;
    struct buffer *buffers;
    size_t allocations;
};

struct gc_pool *gc_pool_create(const struct gc_pinner *pinner)
{
    struct gc_pool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = (struct gc_pool){.pinner = pinner, .lock = PTHREAD_MUTEX_INITIALIZER};
    return pool;
}

void gc_pool_destroy(struct gc_pool *pool)
{
    if (!pool)
        return;
    while (pool->buffers) {
        struct buffer *buffer = pool->buffers;
        pool->buffers = buffer->next;
        gc_pinned_free(buffer->memory);
        free(buffer);
    }
    free(pool);
}

/*
 * Claims the smallest idle buffer that is large enough, or else any idle one, to be replaced: the
 * pool never holds more buffers than were in use at once.
 */
static struct buffer *claim(struct gc_pool *pool, size_t size)
{
    struct buffer *best = NULL;
    for (struct buffer *each = pool->buffers; each; each = each->next)
        if (each->idle &&
            (!best || (each->size >= size && (best->size < size || each->size < best->size))))
            best = each;
    if (!best && (best = calloc(1, sizeof *best)) != NULL) {
        best->next = pool->buffers;
        pool->buffers = best;
    }
    if (best)
        best->idle = false;
    return best;
}

void *gc_pool_get(struct gc_pool *pool, size_t size)
{
    pthread_mutex_lock(&pool->lock);
    struct buffer *buffer = claim(pool, size);
    void *memory = buffer ? buffer->memory : NULL;
    if (buffer && (!memory || buffer->size < size)) {
        buffer->memory = NULL;
        pthread_mutex_unlock(&pool->lock); /* others need not wait for the pinning */
        gc_pinned_free(memory);
        memory = gc_pinned_alloc(pool->pinner, size);
        pthread_mutex_lock(&pool->lock);
        buffer->memory = memory;
        buffer->size = memory ? size : 0;
        buffer->idle = !memory;
        pool->allocations += memory != NULL;
    }
    pthread_mutex_unlock(&pool->lock);
    return memory;
}

void gc_pool_put(struct gc_pool *pool, void *memory)
{
    if (!memory)
        return;
    pthread_mutex_lock(&pool->lock);
    for (struct buffer *each = pool->buffers; each; each = each->next)
        if (each->memory == memory)
            each->idle = true;
    pthread_mutex_unlock(&pool->lock);
}

size_t gc_pool_allocations(struct gc_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    size_t allocations = pool->allocations;
    pthread_mutex_unlock(&pool->lock);
    return allocations;
}
