/*
 * Divides a spool's groups among threads. Each thread works through a range of its own, far from
 * the others, because threads that create files in one directory wait for that directory's lock.
 */
#ifndef GC_TREE_SHARES_H
#define GC_TREE_SHARES_H

#include <pthread.h>
#include <stddef.h>

#include "kernels/base/status.h"

struct gc_shares {
    pthread_mutex_t lock;
    size_t thread_count;
    struct gc_share {
        size_t next, end;
    } * ranges;
};

/* `thread_count` is at least 1. Releasing a zeroed one is harmless. */
GC_CHECKED gc_status gc_shares_init(struct gc_shares *shares, size_t group_count,
                                    size_t thread_count);
void gc_shares_release(struct gc_shares *shares);

/* Starts again, with the groups from 0 up to `group_count`. All earlier ones must be taken. */
void gc_shares_refill(struct gc_shares *shares, size_t group_count);

/* Gives a thread its next group, if any is left. One thread alone gets them in order. */
bool gc_shares_take(struct gc_shares *shares, size_t thread, size_t *group);

#endif
