/* The inside of a tree: tree.c finds its files, and tree_workers.c converts them. */
#ifndef GC_CONVERT_TREE_STATE_H
#define GC_CONVERT_TREE_STATE_H

#include <stdatomic.h>

#include "io/convert/tree.h"

struct gc_tree {
    struct gc_tree_options options;
    const struct gc_request *request;
    struct gc_suffix suffix;
    char usual_suffix[16];
    struct gc_walk *walk;
    struct gc_spool files;
    struct gc_mirror *mirror; /* or NULL */
    struct gc_set seen;       /* the inodes of the files to replace in place */

    /* For updates, if set: a key and the size of a header, like those that each output gets. */
    struct gc_key *sample_key;
    size_t header_size;

    size_t threads;
    atomic_uint hopeless; /* failures since the last success that were no fault of the file */
    atomic_bool stopped;
    pthread_mutex_t lock; /* over the counts, while files are converted */
    struct gc_tree_counts counts;
};

#endif
