/* The members of an archive, in order: from its index if it has one, and otherwise by scanning. */
#ifndef GC_CONTENTS_H
#define GC_CONTENTS_H

#include "io/archive/index.h"
#include "io/archive/tar.h"

struct gc_contents {
    struct gc_tar_reader tar;
    struct gc_member member; /* the current one */

    /* contents.c's own */
    struct gc_index_reader *index;
    uint64_t next_offset;
    struct gc_buffer records[2];
};

/* Close it either way. `owners` must outlive it. */
GC_CHECKED gc_status gc_contents_open(struct gc_contents *contents, struct gc_decompressor *from,
                                      struct gc_owners *owners);
void gc_contents_close(struct gc_contents *contents);

/* Moves to the next member, which may have come from the index alone. */
GC_CHECKED gc_status gc_contents_next(struct gc_contents *contents, bool *found);

/* Completes the member from its tar header, which must agree, and moves to its data. Call it once.
 */
GC_CHECKED gc_status gc_contents_enter(struct gc_contents *contents);

/* After the last member: fails if the tar has more, which the index leaves out. */
GC_CHECKED gc_status gc_contents_check_end(struct gc_contents *contents);

/* Reads the whole archive, through a decompressor that audits, and compares it with any index. */
GC_CHECKED gc_status gc_contents_audit(struct gc_contents *contents);

#endif
