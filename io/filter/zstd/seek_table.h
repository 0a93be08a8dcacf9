/*
 * The table of frames that ends a file in zstd's seekable format, as
 * contrib/seekable_format/zstd_seekable_compression_format.md in zstd's sources defines it.
 */
#ifndef GC_SEEK_TABLE_H
#define GC_SEEK_TABLE_H

#include "io/file/buffer.h"

enum { GC_SEEK_FOOTER_SIZE = 9, GC_MAX_FRAME_COUNT = 1 << 23 };

/* A frame's start or size: as it is stored, and in the uncompressed data. */
struct gc_seek_point {
    uint64_t stored, plain;
};

/* Zeroed, it is empty. */
struct gc_seek_table {
    size_t count;
    struct gc_buffer ends; /* a point for each frame */
};

/* Past GC_MAX_FRAME_COUNT, frames are only counted. */
GC_CHECKED gc_status gc_seek_table_add(struct gc_seek_table *table, struct gc_seek_point size);
void gc_seek_table_clear(struct gc_seek_table *table);

/* `index` may be the count, which gives the end of the last frame. */
struct gc_seek_point gc_seek_table_start(const struct gc_seek_table *table, size_t index);
struct gc_seek_point gc_seek_table_size(const struct gc_seek_table *table, size_t index);

/* The frame that holds an uncompressed offset, or the count if none does. */
size_t gc_seek_table_find(const struct gc_seek_table *table, uint64_t offset);

/* Appends the table's frame; or nothing, if there are too many frames to list. */
GC_CHECKED gc_status gc_seek_table_encode(const struct gc_seek_table *table, struct gc_buffer *out);

/* The size of the table's frame that ends with this footer, or 0 if it is not one that we read. */
size_t gc_seek_table_measure(const uint8_t footer[GC_SEEK_FOOTER_SIZE]);

/*
 * Fills an empty table from a frame that follows `offset` stored bytes. It stays empty unless it
 * lists exactly those, in frames of at most GC_FRAME_SIZE, of which only the last may hold no data.
 */
GC_CHECKED gc_status gc_seek_table_decode(struct gc_seek_table *table, const uint8_t *frame,
                                          size_t size, uint64_t offset);

#endif
