/* Tar's headers, through libarchive, which never sees a member's data. */
#ifndef GC_TAR_H
#define GC_TAR_H

#include "io/archive/api.h"
#include "io/archive/member.h"
#include "io/archive/owners.h"
#include "io/filter/zstd/decompressor.h"

/* Within these, a member's headers can be read back: libarchive takes a pax header of 1 MiB. */
#define GC_MAX_ATTRIBUTES_SIZE (256 * GC_KIB)
enum { GC_MAX_REGIONS = 1 << 17 };

#define GC_MAX_HEADERS_SIZE (8 * GC_MIB) /* of one member, with its map of regions */

/*
 * Appends all that comes before the member's data. Thread-safe, once gc_libarchive_load() has
 * succeeded. The text of a failure does not name the member.
 */
GC_CHECKED gc_status gc_tar_write_header(struct gc_buffer *out, const struct gc_member *member,
                                         struct gc_owners *owners);

/*
 * Whether the headers just written can stand. libarchive cuts short the name of a file with holes
 * if that is long and not UTF-8; such a file must be stored as one region.
 */
bool gc_tar_keeps_name(const struct gc_buffer *headers, const struct gc_member *member);

/* Set the first two fields and zero the rest. */
struct gc_tar_reader {
    struct gc_decompressor *from;
    struct gc_owners *owners; /* for the names in ACLs */

    /* tar_read.c's own */
    struct archive *archive;
    uint64_t fed, skipped;
    bool is_recognised, is_skipping, ran_out;
    struct gc_outcome outcome;
    uint8_t block[GC_TAR_BLOCK];
    struct gc_buffer name, attributes, regions;
};

/*
 * Reads the headers at an offset of the tar, and leaves the decompressor at the member's data.
 * *found is false at the archive's end. The member is valid until the next call.
 */
GC_CHECKED gc_status gc_tar_read_header(struct gc_tar_reader *reader, uint64_t offset,
                                        struct gc_member *member, bool *found);
void gc_tar_reader_release(struct gc_tar_reader *reader);

#endif
