/* What a run of signing and a run of verifying have in common. */
#ifndef GC_SIGNING_H
#define GC_SIGNING_H

#include <stdatomic.h>

#include "io/pipeline/transfer.h"
#include "io/tree/walk.h"

struct gc_file;

/* The first member of a struct gc_sign or gc_verify, whose header has the two steps. */
struct gc_signing {
    /* A failure of these ends the run. One that concerns a single path is reported instead. */
    gc_status (*take_files)(struct gc_signing *run, struct gc_file *files, size_t count);
    gc_status (*take_directory)(struct gc_signing *run, const char *path);

    struct gc_engine *engine;
    struct gc_meter *meter;
    struct gc_walk_rules rules;
    struct gc_output_options output;
    const char *namespace;
    void (*failed)(void); /* gc_failure() names a path; on any thread */

    _Atomic uint64_t done;     /* paths, of those that were given */
    _Atomic uint64_t failures; /* calls of failed() */
    _Atomic uint64_t bytes_written;
};

/* Reports a failure that concerns one path. Returns whether there was none. */
static inline bool gc_signing_check(struct gc_signing *run, gc_status status)
{
    if (status != GC_OK) {
        run->failures++;
        run->failed();
    }
    return status == GC_OK;
}

#endif
