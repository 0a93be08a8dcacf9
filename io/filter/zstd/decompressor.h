/*
 * Reads zstd data, while workers decompress the frames ahead. With a seek table it reads only the
 * frames that are needed. One thread calls these functions, but any may read a view's bytes.
 */
#ifndef GC_DECOMPRESSOR_H
#define GC_DECOMPRESSOR_H

#include "io/file/meter.h"
#include "io/file/output.h"
#include "io/filter/zstd/splitter.h"
#include "kernels/engine/engine.h"

struct gc_decompressor_options {
    struct gc_stored stored;
    struct gc_workers *workers;
    unsigned threads;       /* how many of them it should keep busy; at least 1 */
    struct gc_meter *meter; /* counts the stored bytes; or NULL */
    bool passes_other_data; /* data that is not zstd is read as it is */
    bool audits;            /* read every byte in order, and check any seek table at the end */
};

/* Uncompressed bytes, which stay valid until they are dropped. */
struct gc_view {
    const uint8_t *bytes;
    size_t size;
    struct gc_block *block;
};

struct gc_decompressor;

/* Destroy it either way, once every view has been dropped. */
GC_CHECKED gc_status gc_decompressor_create(struct gc_decompressor **decompressor,
                                            const struct gc_decompressor_options *options);
void gc_decompressor_destroy(struct gc_decompressor *decompressor);

const struct gc_decompressor_options *gc_decompressor_options(const struct gc_decompressor *from);

/* Whether reading has failed. Every later read then fails in the same way. */
bool gc_decompressor_has_failed(const struct gc_decompressor *from);

/* Takes some of the next `most` bytes, which is not 0. An empty view is the end. */
GC_CHECKED gc_status gc_decompressor_take(struct gc_decompressor *from, uint64_t most,
                                          struct gc_view *view);
void gc_decompressor_drop(struct gc_decompressor *from, const struct gc_view *views, size_t count);

/* Fills the buffer; less only at the end. */
GC_CHECKED gc_status gc_decompressor_read(struct gc_decompressor *from, uint8_t *buffer,
                                          size_t size, size_t *got);

/* A position past the end is the end. Going back needs stored data that is seekable. */
GC_CHECKED gc_status gc_decompressor_seek(struct gc_decompressor *from, uint64_t position);

/* Appends the next `most` bytes, fewer only at the end, to an output, on all workers. */
GC_CHECKED gc_status gc_decompressor_copy(struct gc_decompressor *from, struct gc_output *output,
                                          uint64_t most);

/* Reads a pipe to its end, which alone shows that it is whole; and completes an audit. */
GC_CHECKED gc_status gc_decompressor_finish(struct gc_decompressor *from);

/*
 * The skippable frame just before the seek table, or nothing. It is known from the start in
 * seekable data, but in an audit only once that is finished.
 */
const struct gc_buffer *gc_decompressor_skippable(const struct gc_decompressor *from);

#endif
