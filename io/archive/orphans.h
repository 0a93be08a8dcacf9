/*
 * Hard links whose targets were not restored, because they were not chosen or were there already.
 * The archive is read again, and each target is restored under the name of its first link.
 */
#ifndef GC_ORPHANS_H
#define GC_ORPHANS_H

#include "io/archive/restore.h"
#include "io/tree/set.h"

/* Zeroed, it is empty. */
struct gc_orphans {
    struct gc_buffer list;
    struct gc_set targets; /* from the digest of a target's path to the last link to it */
};

GC_CHECKED gc_status gc_orphans_add(struct gc_orphans *orphans, const struct gc_member *link);

/* Calls failed() for each link that cannot be given its data, as gc_failure() says. */
GC_CHECKED gc_status gc_orphans_restore(struct gc_orphans *orphans, struct gc_restorer *restorer,
                                        struct gc_decompressor *from, struct gc_owners *owners,
                                        void (*failed)(void *context), void *context);

void gc_orphans_release(struct gc_orphans *orphans);

#endif
