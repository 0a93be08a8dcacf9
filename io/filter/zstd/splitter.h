/*
 * Reads any zstd data from its start, with no seek table. It hands out small frames whole, so that
 * other threads can decompress them, and decompresses the rest itself.
 */
#ifndef GC_SPLITTER_H
#define GC_SPLITTER_H

#include "io/filter/zstd/frames.h"
#include "io/filter/zstd/seek_table.h"

/* Where compressed data comes from. */
struct gc_stored {
    const char *name;
    bool seekable;
    uint64_t size; /* if it is seekable */

    /*
     * If it is seekable, this gives all that there is of a range, to many threads at once. If not,
     * it ignores `offset` and gives some of the next bytes. 0 bytes is the end.
     */
    gc_status (*read)(void *context, uint8_t *buffer, size_t size, uint64_t offset, size_t *got);
    void *context;
};

/* Small data is not worth threads or large buffers. */
static inline bool gc_stored_is_small(const struct gc_stored *stored)
{
    return stored->seekable && stored->size < 64 * GC_KIB;
}

/* Set the first three fields and zero the rest. Releasing a zeroed one is harmless. */
struct gc_splitter {
    const struct gc_stored *stored;
    bool passes_other_data; /* data that does not start as zstd does is handed out as it is */
    bool audits;            /* for gc_splitter_audit() */

    uint64_t offset; /* of the next stored byte to use */

    /* splitter.c's own */
    struct gc_buffer buffer;
    size_t used;
    bool ended, is_other_data, in_frame;
    ZSTD_DCtx *context;
    struct gc_seek_point frame; /* the size of the current frame, so far */
    struct gc_seek_table seen;
    struct gc_buffer last_frames[2]; /* the last but one and the last, if they were skippable */
    uint8_t last_bytes[GC_SEEK_FOOTER_SIZE];
};

void gc_splitter_release(struct gc_splitter *splitter);

/*
 * Gives either a `frame` and the `size` of its content, or `size` bytes of `data`. It empties both
 * buffers first. At the end, it gives no frame and a size of 0.
 */
GC_CHECKED gc_status gc_splitter_next(struct gc_splitter *splitter, struct gc_buffer *frame,
                                      struct gc_buffer *data, size_t *size);

/*
 * At the end, fails if the data has a seek table that a reader would use and that is wrong. If it
 * has a right one, any skippable frame just before it is moved to `skippable`.
 */
GC_CHECKED gc_status gc_splitter_audit(struct gc_splitter *splitter, struct gc_buffer *skippable);

#endif
