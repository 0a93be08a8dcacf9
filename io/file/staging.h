/* The temporary file that a regular output is written to, and the commit that moves it in place. */
#ifndef GC_OUTPUT_STAGING_H
#define GC_OUTPUT_STAGING_H

#include "io/file/destination.h"
#include "io/file/temporary.h"

struct gc_staging {
    struct gc_destination to;
    struct gc_temporary temporary;
    const struct gc_hooks *hooks;
    enum gc_sync sync;
    bool private, exclusive, rewrite;
    bool has_like;
    struct stat like;
};

/* Creates the staging file for `to`, which is already open. */
GC_CHECKED gc_status gc_staging_begin(struct gc_staging *staging,
                                      const struct gc_output_options *options);

/* Whether the commit will wait for the staging file to reach the disk. */
bool gc_staging_will_sync(const struct gc_staging *staging);

/* Links or renames the staging file to the destination, or else copies its `size` bytes there. */
GC_CHECKED gc_status gc_staging_commit(struct gc_staging *staging, uint64_t size);

#endif
