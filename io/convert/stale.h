/* Finds the signatures that no longer hold once a file has been rewritten. */
#ifndef GC_STALE_H
#define GC_STALE_H

#include <pthread.h>

#include "io/tree/set.h"

/* Set the first two fields and zero the rest. */
struct gc_stale {
    void (*found)(const char *signature); /* once for each */
    pthread_mutex_t lock;
    struct gc_set seen; /* paths of directories, and inodes of signatures */
};

/* Looks beside the file, and for a signed list in each directory above it. It is thread-safe. */
void gc_stale_search(struct gc_stale *stale, const char *path);

void gc_stale_release(struct gc_stale *stale);

#endif
