/* A list of files that is kept in an unnamed file, so that its length costs no memory. */
#ifndef GC_TREE_SPOOL_H
#define GC_TREE_SPOOL_H

#include <limits.h>
#include <stdio.h>

#include "io/file/hooks.h"
#include "io/tree/set.h"

struct gc_entry {
    struct gc_id id;
    uint64_t size;
    struct timespec modified;
    uint32_t mode;
    uint32_t length; /* of the path */
    char path[PATH_MAX];
};

/* Closing a zeroed one is harmless. */
struct gc_spool {
    FILE *file;
    uint64_t count, next; /* how many entries it has, and which is read next */
    off_t resume;         /* where reading goes on, while `writing` */
    bool writing;
};

/* In `directory` if that can be written, and otherwise with the system's temporaries. */
GC_CHECKED gc_status gc_spool_open(struct gc_spool *spool, int directory,
                                   const struct gc_hooks *hooks);
void gc_spool_close(struct gc_spool *spool);

/* Adds at the end, also between reads. `path` is shorter than PATH_MAX. */
GC_CHECKED gc_status gc_spool_add(struct gc_spool *spool, const char *path,
                                  const struct stat *file);

bool gc_spool_has_next(const struct gc_spool *spool);
GC_CHECKED gc_status gc_spool_next(struct gc_spool *spool, struct gc_entry *entry);
GC_CHECKED gc_status gc_spool_rewind(struct gc_spool *spool);

#endif
