/* The attributes of restored directories, which are set last, since filling one would undo them. */
#ifndef GC_FOLDERS_H
#define GC_FOLDERS_H

#include "io/archive/place.h"
#include "kernels/base/workers.h"

/* Zeroed, it is empty. */
struct gc_folders {
    struct gc_buffer list;
};

/*
 * Keeps a copy of the member, whose name is its path or else ".". *number is 0 for a directory
 * that is not in the list yet, and becomes its number.
 */
GC_CHECKED gc_status gc_folders_set(struct gc_folders *folders, uint64_t *number,
                                    const struct gc_member *member);

/* 0 is harmless. */
void gc_folders_forget(struct gc_folders *folders, uint64_t number);

/* Reports each directory that fails, and returns how many did. Only releasing may follow. */
uint64_t gc_folders_finish(struct gc_folders *folders, int root, struct gc_place_rules *rules,
                           struct gc_workers *workers);

void gc_folders_release(struct gc_folders *folders);

#endif
