/* What is remembered of a file that a walk found, and how it is opened later. */
#ifndef GC_TREE_ENTRY_H
#define GC_TREE_ENTRY_H

#include <limits.h>

#include "io/file/input.h"
#include "io/tree/walk.h"

struct gc_entry {
    struct gc_id id;
    struct gc_id name, place; /* for a mirror; see mirror.h */
    uint64_t size;
    struct timespec modified;
    uint32_t mode;
    uint16_t length; /* of the path */
    bool followed;   /* the path is a symbolic link to this file */
    bool is_parent;  /* a directory that is only on the way to a walk's root */
    bool is_kept;    /* its output was there, and needed no redoing, when it was found */
    char path[PATH_MAX];
};

void gc_entry_init(struct gc_entry *entry, const struct gc_walk_entry *found);

/* One thread's. It keeps the directory of the last file open, since the next is likely there. */
struct gc_entry_opener {
    int fd;
    size_t length; /* of `directory`; 0 if none is open */
    char directory[PATH_MAX];
};

/* Opens a regular file, and fails if another has its name by now. `entry` must outlive `input`. */
GC_CHECKED gc_status gc_entry_open(struct gc_entry_opener *opener, const struct gc_entry *entry,
                                   struct gc_input *input);
void gc_entry_opener_release(struct gc_entry_opener *opener);

/*
 * Whether an open file could be the one that had the identity `before`. FAT, exFAT and many FUSE
 * and network file systems give a file a new inode number once the kernel has dropped it from its
 * cache.
 */
bool gc_may_be_renumbered(int fd, const struct stat *now, struct gc_id before);

#define gc_fail_replaced(path) gc_fail(GC_ERR_SYSTEM, "%s was replaced during the run", path)

/* How many users of `each` descriptors the process's limit has room for; at least 1. */
uint64_t gc_descriptor_budget(unsigned each);

#endif
