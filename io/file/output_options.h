/* What an output shares with the modules that implement it: its options and its error messages. */
#ifndef GC_OUTPUT_OPTIONS_H
#define GC_OUTPUT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "io/file/hooks.h"
#include "kernels/base/status.h"

enum gc_sync {
    GC_SYNC_REPLACED, /* flush the new file only if it replaces one */
    GC_SYNC_NEVER,
    GC_SYNC_ALWAYS, /* make the data and the name durable */
};

/* A file that the run reads, and that the output therefore must not be. */
struct gc_guarded_file {
    struct stat stat;
    const char *role; /* for the message: "the input", "the password file" */
};

/* Zeroed, it asks for the defaults. */
struct gc_output_options {
    const struct gc_hooks *hooks; /* or NULL */
    enum gc_sync sync;
    const struct gc_guarded_file *guarded;
    size_t guarded_count;
    bool plain_path; /* "-" is a file name, and /dev/fd/N may be any open descriptor */
    bool private;    /* a new file gets mode 0600; a replaced one loses its group and other bits */
    bool secret;     /* private, and fail if a regular file exists */
    bool exclusive;  /* fail if the entry exists, now or at the commit */
    const struct stat *like; /* a new file or an entry takes this mode and modification time */

    /* Replace the file that `like` describes, by rename alone, and only if it has not changed. */
    bool rewrite;
};

/* The errors for opening and for writing an output, with the text of errno. */
#define gc_fail_to_create(name) gc_fail_errno("Can't open \"%s\" for writing", name)
#define gc_fail_changed(name) gc_fail(GC_ERR_SYSTEM, "%s was changed during the run", name)
#define gc_fail_to_write(name) gc_fail_errno("cannot write %s", name)

#endif
