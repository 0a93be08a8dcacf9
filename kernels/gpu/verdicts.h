/*
 * The results of a launch's checks, one for each item. Success is the launch's own ticket, a number
 * that no other launch has. So neither a kernel that did not run, nor a copy that did not arrive,
 * nor what an earlier launch left behind can approve anything.
 */
#ifndef GC_VERDICTS_H
#define GC_VERDICTS_H

#include "kernels/gpu/gpu.h"

/* It starts zeroed, and serves one launch at a time. */
struct gc_verdicts {
    void *device;
    uint64_t *host; /* pinned */
    size_t count, room;
    uint64_t ticket;
};

/* Before a launch: makes room for `count` verdicts, at least one, and takes a new ticket. */
GC_CHECKED gc_status gc_verdicts_reset(struct gc_gpu *gpu, struct gc_verdicts *verdicts,
                                       size_t count);

/* After the launch: queues their copy to the host. */
GC_CHECKED gc_status gc_verdicts_fetch(struct gc_gpu *gpu, void *queue,
                                       struct gc_verdicts *verdicts);

/* After the wait: how many items passed before the first that did not. */
size_t gc_verdicts_passed(const struct gc_verdicts *verdicts);

/* After the wait, for a batch: whether each item has the ticket, or its complement for "rejected".
 */
bool gc_verdicts_complete(const struct gc_verdicts *verdicts);

void gc_verdicts_release(struct gc_gpu *gpu, struct gc_verdicts *verdicts);

#endif
