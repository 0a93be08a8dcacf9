/* A pool of threads, started as they are needed. All calls are thread-safe, and they may nest. */
#ifndef GC_WORKERS_H
#define GC_WORKERS_H

#include <pthread.h>
#include <stdint.h>

#include "kernels/base/status.h"

struct gc_task {
    void (*run)(void *context);
    void *context;

    /* private to workers.c */
    enum { GC_TASK_WAITING, GC_TASK_RUNNING, GC_TASK_DONE } state;
    struct gc_task *next;
    pthread_cond_t *waiter;
};

struct gc_workers;

GC_CHECKED gc_status gc_workers_create(struct gc_workers **workers, unsigned count);

/* Every task must have been waited for. NULL is harmless. */
void gc_workers_destroy(struct gc_workers *workers);

unsigned gc_workers_count(const struct gc_workers *workers);

void gc_workers_submit(struct gc_workers *workers, struct gc_task *task);

/*
 * Returns when the task has run. One that has not started runs on the caller, so a pool that is
 * busy, or could start no thread, cannot cause a deadlock.
 */
void gc_workers_wait(struct gc_workers *workers, struct gc_task *task);

/*
 * Calls step(context, i) for each i below `count`, on the caller and on any workers that are or
 * become free. Indices are handed out in order, and no more after a failure; the failure with the
 * lowest index is returned.
 */
GC_CHECKED gc_status gc_workers_spread(struct gc_workers *workers, uint64_t count,
                                       gc_status (*step)(void *context, uint64_t index),
                                       void *context);

/* pthread_create() with asynchronous signals blocked, so that they reach the main thread. */
GC_CHECKED gc_status gc_thread_start(pthread_t *thread, void *(*run)(void *), void *context);

#endif
