/*
 * An all-or-nothing output. A regular file is written to a staging file, which gc_output_commit()
 * moves into place; without a commit, the destination is unchanged. Pipes, devices and inherited
 * descriptors (standard output, /dev/fd/N) are written directly.
 */
#ifndef GC_OUTPUT_H
#define GC_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "io/file/output_options.h"
#include "io/file/redirect.h"
#include "io/file/stream.h"

/* Must not be moved once open. Releasing a zeroed one is harmless. */
struct gc_output {
    struct gc_sink file;
    struct gc_sink *sink; /* write to this; a filter stacks itself on it */
    const char *name;
    int fd;
    uint64_t position;      /* bytes written so far */
    uint64_t replaced_size; /* of the regular file that existed when opened; else 0 */
    int mapped_fd;
    uint64_t mapped_offset;

    /* private to output.c */
    const struct gc_hooks *hooks;
    FILE *stdio;
    bool sync_directly;
    uint64_t settled;             /* the end offset of the write-back */
    uint64_t reserved, confirmed; /* bytes of the mapping */
    struct gc_redirect redirect;
    struct gc_staging *staging; /* NULL if written directly */
};

/* NULL or "-" is standard output. `path` must outlive the output. */
GC_CHECKED gc_status gc_output_open(struct gc_output *output, const char *path,
                                    const struct gc_output_options *options);

/*
 * The entry `leaf` of an open directory. An existing entry is replaced: links are neither
 * followed nor written through. `name` is for messages; it and `directory` must outlive the output.
 */
GC_CHECKED gc_status gc_output_open_entry(struct gc_output *output, int directory, const char *leaf,
                                          const char *name,
                                          const struct gc_output_options *options);

/* Writes through fwrite(), unbuffered, from now on. */
GC_CHECKED gc_status gc_output_use_stdio(struct gc_output *output);

/*
 * Prepares to fill what comes next through a mapping of `mapped_fd`, from `mapped_offset` on. That
 * needs a staging file or a redirect (see redirect.h), and no filter. If it returns true,
 * gc_output_end_mapping() must follow, and the calls between here and that one may be used.
 */
bool gc_output_begin_mapping(struct gc_output *output);

/*
 * Allocates the `size` bytes that will be mapped.
 * GC_ERR_UNSUPPORTED means that the file system cannot, and that write() still works.
 */
GC_CHECKED gc_status gc_output_reserve(struct gc_output *output, uint64_t size);

/* Says that the first `size` bytes are final. Calls do not overlap, and the size only grows. */
void gc_output_confirm(struct gc_output *output, uint64_t size);

/* Starts the write-back of a finished span, if the commit will sync. Any thread may call it. */
GC_CHECKED gc_status gc_output_settle(const struct gc_output *output, uint64_t at, uint64_t size);

/* Moves past what was confirmed, and drops the rest. Returns `status` if that is a failure. */
GC_CHECKED gc_status gc_output_end_mapping(struct gc_output *output, gc_status status);

/* Appends a hole to a staging file that has no filter. */
GC_CHECKED gc_status gc_output_skip(struct gc_output *output, uint64_t size);

/* Finishes the filters, and creates or atomically replaces the named file. */
GC_CHECKED gc_status gc_output_commit(struct gc_output *output);

/* Discards whatever was not committed. */
void gc_output_release(struct gc_output *output);

#endif
