/* One output file of a mirror: whether it may be written, and opening it. */
#ifndef GC_TREE_TARGET_H
#define GC_TREE_TARGET_H

#include "io/tree/mirror.h"

/* One thread's, for one file after another. It must outlive that file's output. */
struct gc_target {
    struct gc_mirror *mirror;
    char shown[PATH_MAX + sizeof(struct gc_name)]; /* the output's path, for messages */
    const char *doubt; /* why an output that is kept may be wrong, or NULL */

    /* target.c's own */
    struct gc_name name;
    struct gc_cursor cursor;
    uint64_t position;
    bool is_free; /* the name was taken to be free */
};

void gc_target_init(struct gc_target *target, struct gc_mirror *mirror);
void gc_target_release(struct gc_target *target);

/*
 * Turns to the output of the entry at `position` in the mirror's files, and fails if it may not be
 * written. *done is set if there is nothing to do. `again` follows gc_target_was_taken().
 */
GC_CHECKED gc_status gc_target_admit(struct gc_target *target, const struct gc_entry *input,
                                     uint64_t position, bool again, bool *done);

GC_CHECKED gc_status gc_target_open(struct gc_target *target, struct gc_output *output,
                                    struct gc_output_options options);

/*
 * Whether the output failed with this errno only because its name was taken after it was admitted,
 * as by another run. It can then be admitted again.
 */
bool gc_target_was_taken(const struct gc_target *target, int error);

#endif
