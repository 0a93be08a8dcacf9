/*
 * The safe output. A regular file is written unnamed and takes its name in gc_output_commit();
 * after any other end, the named file is as it was. Pipes, devices and descriptors that the caller
 * opened (standard output, /dev/fd/N) are written directly.
 */
#ifndef GC_OUTPUT_H
#define GC_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "io/file/output_options.h"
#include "io/file/stream.h"

/* Must not be moved once open. Releasing a zeroed one is harmless. */
struct gc_output {
    struct gc_sink file;
    struct gc_sink *sink; /* write to this; a filter stacks itself on it */
    const char *name;
    int fd;
    uint64_t position;      /* how many bytes the file has been given */
    uint64_t replaced_size; /* of the regular file that was there at the opening; else 0 */

    /* output.c's own */
    const struct gc_hooks *hooks;
    FILE *stdio;
    bool sync_directly;
    uint64_t settled, reserved; /* the ends of what is being written back and what is allocated */
    struct gc_staging *staging; /* NULL if written directly */
};

/* NULL or "-" is standard output. `path` must outlive the output. */
GC_CHECKED gc_status gc_output_open(struct gc_output *output, const char *path,
                                    const struct gc_output_options *options);

/*
 * The entry `leaf` of an open directory. Whatever has that name is replaced: links are neither
 * followed nor written through. `name` is for messages; it and `directory` must outlive the output.
 */
GC_CHECKED gc_status gc_output_open_entry(struct gc_output *output, int directory, const char *leaf,
                                          const char *name,
                                          const struct gc_output_options *options);

/* Writes through fwrite(), unbuffered, from now on. */
GC_CHECKED gc_status gc_output_use_stdio(struct gc_output *output);

/* Whether it is an unnamed file with no filter stacked. The three calls below need that. */
bool gc_output_is_mappable(const struct gc_output *output);

/*
 * Allocates `size` bytes after `position`, to be filled through a mapping of `fd`.
 * GC_ERR_UNSUPPORTED means that the file system cannot, and that write() still works.
 */
GC_CHECKED gc_status gc_output_reserve(struct gc_output *output, uint64_t size);

/* From any thread: this span is final. Starts its write-back, if commit would wait for that. */
GC_CHECKED gc_status gc_output_settle(const struct gc_output *output, uint64_t at, uint64_t size);

/* Moves past the `size` bytes that were filled, and drops the rest of the reservation. */
GC_CHECKED gc_status gc_output_advance(struct gc_output *output, uint64_t size);

/* Finishes the filters, and creates or atomically replaces the named file. */
GC_CHECKED gc_status gc_output_commit(struct gc_output *output);

/* Discards whatever was not committed. */
void gc_output_release(struct gc_output *output);

#endif
