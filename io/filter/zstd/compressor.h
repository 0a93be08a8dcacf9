/*
 * Writes zstd's seekable format. The data is a chain of parts, which workers read straight into
 * frames, so that reading runs on all cores too. One thread calls these functions.
 */
#ifndef GC_COMPRESSOR_H
#define GC_COMPRESSOR_H

#include "io/file/buffer.h"
#include "io/file/input.h"
#include "io/file/meter.h"
#include "io/filter/zstd/frames.h"
#include "kernels/engine/engine.h"

/* A stretch of the data. Its owner embeds this as the first member of a struct. */
struct gc_part {
    uint64_t size;

    /* Called on many threads at once, and once for each byte. */
    gc_status (*read)(struct gc_part *part, uint8_t *buffer, size_t size, uint64_t offset);
    void (*destroy)(struct gc_part *part); /* may be NULL */
    struct gc_part *next;                  /* compressor.c's own */
};

struct gc_compressor_options {
    struct gc_engine *engine;
    int level;
    unsigned threads;       /* how many workers it should keep busy; at least 1 */
    struct gc_meter *meter; /* counts the uncompressed bytes; or NULL */

    /* Takes the `out` of some frames, in order, on the caller's thread. */
    gc_status (*write)(void *context, const struct gc_frame *frames, size_t count);
    void *context;
};

enum { GC_MAX_FRAMES_PER_WRITE = 2 * GC_MAX_FRAMES_AT_ONCE };

struct gc_compressor;

/* Destroy it either way. */
GC_CHECKED gc_status gc_compressor_create(struct gc_compressor **compressor,
                                          const struct gc_compressor_options *options);
void gc_compressor_destroy(struct gc_compressor *compressor);

/* Owns the part from now on. After a failure the compressor may only be destroyed. */
GC_CHECKED gc_status gc_compressor_add(struct gc_compressor *compressor, struct gc_part *part);

/* Adds the rest of an input, which must stay open until the compressor is destroyed. */
GC_CHECKED gc_status gc_compressor_add_input(struct gc_compressor *compressor,
                                             struct gc_input *input);

/* Writes the last frames, then `skippable`, a whole frame, unless it is empty, then the table. */
GC_CHECKED gc_status gc_compressor_finish(struct gc_compressor *compressor,
                                          const struct gc_buffer *skippable);

#endif
