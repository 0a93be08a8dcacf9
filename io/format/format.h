/* A file format: a header that yields a key, and then a payload under that key. */
#ifndef GC_FORMAT_H
#define GC_FORMAT_H

#include "io/file/stream.h"
#include "kernels/job/key.h"

struct gc_header {
    uint8_t *bytes; /* what to write before the payload, or NULL; the caller frees it */
    size_t size;
    bool needs_private_key; /* a header that was read: no password can open it */
};

/*
 * `params` is the format's own struct of keys and settings, such as struct gc_age_params. Each call
 * is thread-safe. The caller destroys *key and frees the header whatever the result.
 */
struct gc_format {
    const char *suffix; /* of its files in a tree */

    /* Whether a file of this format comes next. It only peeks. */
    gc_status (*recognise)(struct gc_source *source, bool *found);

    /* Leaves *top at the payload, and may stack a filter on it. */
    gc_status (*read_header)(struct gc_key **key, struct gc_header *header, struct gc_source **top,
                             const void *params);
    gc_status (*write_header)(struct gc_key **key, struct gc_header *header, const void *params);
};

#endif
