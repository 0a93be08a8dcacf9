/*
 * A list of entries that overflows into an unnamed file, so that a long one costs little memory.
 * It is cut into groups of neighbouring entries, which many threads can read once all are added.
 */
#ifndef GC_TREE_SPOOL_H
#define GC_TREE_SPOOL_H

#include "io/file/hooks.h"
#include "io/tree/entry.h"

enum { GC_GROUP_SIZE = 16384, GC_MAX_GROUP_COUNT = 64 }; /* its bytes, and its entries */

/* Set the first two fields and zero the rest. Closing a zeroed one is harmless. */
struct gc_spool {
    int directory; /* where to keep the file if possible; or -1 */
    const struct gc_hooks *hooks;

    uint64_t count, total_size; /* of the entries, and of the files that they describe */
    size_t group_count;
    uint64_t end; /* the position that the next entry will have */

    /* spool.c's own */
    FILE *file;
    uint8_t *tail; /* the bytes from `stored` to `end` */
    uint64_t stored;
    uint64_t *group_starts;
    uint64_t last_count, last_size; /* `count` and `total_size` when the last group began */
};

/* Some consecutive entries. Zeroed, it is empty. */
struct gc_group {
    uint64_t start; /* the position of `bytes` in the spool */
    size_t size, next;
    uint8_t bytes[GC_GROUP_SIZE];
};

GC_CHECKED gc_status gc_spool_add(struct gc_spool *spool, const struct gc_entry *entry);
void gc_spool_close(struct gc_spool *spool);

GC_CHECKED gc_status gc_spool_read_group(const struct gc_spool *spool, size_t index,
                                         struct gc_group *group);

/* Takes the group's next entry, if there is one. *position identifies it to gc_spool_read_at(). */
bool gc_group_next(struct gc_group *group, struct gc_entry *entry, uint64_t *position);

GC_CHECKED gc_status gc_spool_read_at(const struct gc_spool *spool, uint64_t position,
                                      struct gc_entry *entry);

#endif
