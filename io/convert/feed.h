/*
 * Feeds a tree's files to its threads, with their key work done. That is done for a window of files
 * at a time, in one batch, while the threads transfer the window before. No file stays open between
 * the two, and at most two windows are in memory.
 */
#ifndef GC_FEED_H
#define GC_FEED_H

#include "io/convert/convert.h"
#include "io/tree/spool.h"

/* One thread's supply of files. */
struct gc_feed;

struct gc_feed_options {
    const struct gc_request *request;
    const struct gc_spool *files;
    size_t threads;       /* at least 1; as many again may be reading headers */
    atomic_bool *stopped; /* once this is set, no further file is handed out */

    /* Calls gc_feed_next() until that returns false. It is called again if more files follow. */
    void (*work)(void *context, struct gc_feed *feed);
    void *context;
};

/* Returns when all threads are done. A failure sets *stopped, and is no fault of any one file. */
GC_CHECKED gc_status gc_feed_run(const struct gc_feed_options *options);

/* As gc_group_next(). What *prepared points to lasts until the next call. */
bool gc_feed_next(struct gc_feed *feed, struct gc_entry *entry, uint64_t *position,
                  struct gc_prepared *prepared);

#endif
