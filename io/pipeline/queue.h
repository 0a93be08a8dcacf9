/*
 * A bounded concurrent queue of pointers. Pushers share one lock and poppers another, so a push and
 * a pop run at once; they meet only in an atomic count, and to wake each other.
 */
#ifndef GC_QUEUE_H
#define GC_QUEUE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { GC_QUEUE_MAX_CAPACITY = 128 };

struct gc_queue_end {
    _Alignas(64) pthread_mutex_t lock;
    pthread_cond_t wake;
    size_t next;
};

struct gc_queue {
    struct gc_queue_end push, pop;
    _Atomic size_t count;
    _Atomic bool closed;
    size_t capacity;
    void *items[GC_QUEUE_MAX_CAPACITY];
};

/* It holds no resources, so nothing undoes this. */
void gc_queue_init(struct gc_queue *queue, size_t capacity);

/* Waits for room. False if the queue is closed. */
bool gc_queue_push(struct gc_queue *queue, void *item);

/* Waits for an item. NULL once the queue is closed and empty. */
void *gc_queue_pop(struct gc_queue *queue);

void gc_queue_close(struct gc_queue *queue);

#endif
