#include "io/tree/shares.h"

#include <stdlib.h>

gc_status gc_shares_init(struct gc_shares *shares, size_t group_count, size_t thread_count)
{
    *shares = (struct gc_shares){.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .thread_count = thread_count,
                                 .ranges = calloc(thread_count, sizeof *shares->ranges)};
    if (!shares->ranges)
        return gc_fail_memory();
    gc_shares_refill(shares, group_count);
    return GC_OK;
}

void gc_shares_refill(struct gc_shares *shares, size_t group_count)
{
    shares->ranges[0] = (struct gc_share){0, group_count};
}

void gc_shares_release(struct gc_shares *shares)
{
    free(shares->ranges);
    shares->ranges = NULL;
}

/* Moves the second half of the longest range to one that is empty. */
static void steal(struct gc_shares *shares, struct gc_share *empty)
{
    struct gc_share *longest = empty;

    for (struct gc_share *range = shares->ranges; range < shares->ranges + shares->thread_count;
         range++)
        if (range->end - range->next > longest->end - longest->next)
            longest = range;
    *empty = (struct gc_share){longest->next + (longest->end - longest->next) / 2, longest->end};
    longest->end = empty->next;
}

bool gc_shares_take(struct gc_shares *shares, size_t thread, size_t *group)
{
    struct gc_share *own = &shares->ranges[thread];

    pthread_mutex_lock(&shares->lock);
    if (own->next == own->end)
        steal(shares, own);
    bool found = own->next < own->end;
    if (found)
        *group = own->next++;
    pthread_mutex_unlock(&shares->lock);
    return found;
}
