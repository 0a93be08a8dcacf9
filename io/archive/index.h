/*
 * The index of an archive's members, in a skippable frame. docs/backups.md defines it. It is held
 * compressed, and its records are made and read one at a time.
 */
#ifndef GC_INDEX_H
#define GC_INDEX_H

#include "io/archive/member.h"
#include "kernels/operations/libzstd.h"

/* Replaces `record` with the member's. Two members agree if their records are equal. */
GC_CHECKED gc_status gc_index_record(struct gc_buffer *record, const struct gc_member *member);

/* Zeroed, it is empty. */
struct gc_index_writer {
    struct gc_buffer frame; /* once finished; it is empty if the index grew too large */

    /* index.c's own */
    ZSTD_CCtx *context;
    struct gc_buffer record;
    bool is_too_large;
};

/* Members are added in the tar's order, and none is left out. gc_zstd must be loaded. */
GC_CHECKED gc_status gc_index_add(struct gc_index_writer *writer, const struct gc_member *member);
GC_CHECKED gc_status gc_index_finish(struct gc_index_writer *writer);
void gc_index_writer_release(struct gc_index_writer *writer);

struct gc_index_reader;

/*
 * *reader is NULL unless the frame is an index of a version that we know. The frame and `name`, the
 * archive's, must outlive it. Close it either way.
 */
GC_CHECKED gc_status gc_index_open(struct gc_index_reader **reader, const struct gc_buffer *frame,
                                   const char *name);
void gc_index_close(struct gc_index_reader *reader);

/* *found is false after the last member. The member is valid until the next call. */
GC_CHECKED gc_status gc_index_next(struct gc_index_reader *reader, struct gc_member *member,
                                   bool *found);

#endif
