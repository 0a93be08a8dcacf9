/* Resolves an output's path and checks that it may be written. Nothing here changes a file. */
#ifndef GC_OUTPUT_DESTINATION_H
#define GC_OUTPUT_DESTINATION_H

#include <limits.h>
#include <stdint.h>

#include "io/file/output_options.h"

enum gc_destination_kind {
    GC_TO_STREAM, /* a pipe, a device or an inherited descriptor, which is written directly */
    GC_TO_NEW,    /* a path that does not exist */
    GC_TO_ENTRY,  /* an existing entry of any type, whose attributes are not kept */
    GC_TO_FILE,   /* a regular file, which keeps its owner, mode and attributes */
    GC_TO_INODE,  /* a regular file that must be overwritten in place */
};

struct gc_destination {
    enum gc_destination_kind kind;
    const char *name; /* for messages */
    int fd;           /* the stream or the existing file; else -1 */
    bool writable;    /* whether the existing file is open for writing */
    uint64_t size;    /* of an existing regular file */
    int directory;    /* with `leaf`, the location after following symbolic links */
    bool owns_directory;
    char leaf[NAME_MAX + 1];
};

/* The arguments are those of gc_output_open() and gc_output_open_entry(). Close it even on failure.
 */
GC_CHECKED gc_status gc_destination_open(struct gc_destination *to, const char *path,
                                         const struct gc_output_options *options);
GC_CHECKED gc_status gc_destination_open_entry(struct gc_destination *to, int directory,
                                               const char *leaf, const char *name,
                                               const struct gc_output_options *options);

/* Reopens the existing file for writing, unless it is open so already. A failure sets errno. */
bool gc_destination_make_writable(struct gc_destination *to);

/* Closes `fd` alone. */
void gc_destination_close_file(struct gc_destination *to);

void gc_destination_close(struct gc_destination *to);

#endif
