/* One file on its way into an archive: its headers and its data, as a part of the tar. */
#ifndef GC_CAPTURE_H
#define GC_CAPTURE_H

#include "io/archive/member.h"
#include "io/archive/owners.h"
#include "io/filter/zstd/compressor.h"
#include "io/tree/entry.h"

/* What the captures of one archive share. */
struct gc_capture_rules {
    struct gc_owners owners;

    /* A file with no more data than this is read at once. A larger one stays open. */
    uint64_t small_size;

    /* If set, it is told once when a large file fails, and the missing data becomes zeros. */
    void (*tolerate)(void *context);
    void *context;
};

struct gc_capture {
    struct gc_part part; /* its destroy() frees the capture */
    struct gc_capture_rules *rules;
    struct gc_walk_entry found;
    struct gc_member member; /* has its name from the start, and the rest once it is read */

    /* capture.c's own */
    struct gc_buffer head; /* the headers, and a small file's data */
    struct gc_buffer attributes, regions;
    struct gc_input input;
    atomic_bool has_failed;
    char *target;
    char user[GC_OWNER_NAME_SIZE], group[GC_OWNER_NAME_SIZE];
    char text[]; /* the path and the name */
};

/* NULL if there is no memory. */
struct gc_capture *gc_capture_create(struct gc_capture_rules *rules,
                                     const struct gc_walk_entry *found, const char *name);

/* Reads the file's attributes and makes its headers. Many threads may each read a capture. */
GC_CHECKED gc_status gc_capture_read(struct gc_capture *capture, struct gc_entry_opener *opener);

/* Makes it a hard link to an earlier member, whether or not it has been read. */
GC_CHECKED gc_status gc_capture_as_link(struct gc_capture *capture, const char *target);

#endif
