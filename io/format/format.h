/* A file format: a header that yields a key, and then a payload under that key. */
#ifndef GC_FORMAT_H
#define GC_FORMAT_H

#include "io/file/stream.h"
#include "kernels/job/key.h"

/* What gc_key_work has done ahead for one file's read_header() and write_header(); or NULL. */
struct gc_prepared {
    const void *reading, *writing;
};

struct gc_header {
    struct gc_prepared prepared; /* set by the caller, which never gives one for writing twice */

    uint8_t *bytes; /* what to write before the payload, or NULL; the caller frees it */
    size_t size;
    bool needs_private_key; /* a header that was read: no password can open it */
};

struct gc_engine;

/* The preparations of a window of files, in secret memory. They start zeroed, and may be moved. */
struct gc_preparations {
    struct gc_engine *engine;
    uint8_t *first; /* aligned to 8, as is each that follows */
    size_t stride, count;
    uint64_t more; /* files that later windows will bring */
};

/*
 * The costly part of headers, done for many files at once before any of them is transferred. It is
 * only a short cut. A file is opened anew for its transfer, and may have changed: read_header()
 * reads and checks all of it, and does the work itself unless the preparation is for that header.
 */
struct gc_key_work {
    /* The bytes in one file's preparation; 0 if these params gain nothing from one. */
    size_t (*size)(const void *params, enum gc_direction direction);

    /* For reading: notes what run() needs of one header. It reports nothing. */
    void (*scan)(void *preparation, struct gc_source **top, const void *params);

    /*
     * Completes them. A failure ends the run, so a bad file must only be left unprepared. The first
     * call has a count of 0: passed on as an empty batch, it lets "auto" wake a GPU in time.
     */
    gc_status (*run)(const struct gc_preparations *many, const void *params,
                     enum gc_direction direction);
};

/*
 * `params` is the format's own struct of keys and settings, such as struct gc_age_params. Each call
 * is thread-safe. The caller destroys *key and frees the header whatever the result.
 */
struct gc_format {
    const char *suffix; /* of its files in a tree */

    /* Whether a file of this format comes next. It only peeks. NULL if nothing marks one. */
    gc_status (*recognise)(struct gc_source *source, bool *found);

    /* Leaves *top at the payload, and may stack a filter on it. */
    gc_status (*read_header)(struct gc_key **key, struct gc_header *header, struct gc_source **top,
                             const void *params);
    gc_status (*write_header)(struct gc_key **key, struct gc_header *header, const void *params);

    const struct gc_key_work *key_work; /* or NULL */
};

#endif
