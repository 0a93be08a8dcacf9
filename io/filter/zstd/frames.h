/* Independent zstd frames (RFC 8878). They carry no checksum, since they are sealed next. */
#ifndef GC_ZSTD_FRAMES_H
#define GC_ZSTD_FRAMES_H

#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/operations/libzstd.h"

/* With 1 MiB, source code and programs come out 3% larger than in one frame; with this, 1%. */
#define GC_FRAME_SIZE (4 * GC_MIB)
#define GC_MAX_STORED_FRAME_SIZE ZSTD_COMPRESSBOUND(GC_FRAME_SIZE)

/* A skippable frame is a magic number, the size of its content, and the content. */
enum { GC_SKIPPABLE_HEADER_SIZE = 8 };
#define GC_MAX_SKIPPABLE_SIZE (256 * GC_MIB) /* a larger one is never read into memory */

enum { GC_DEFAULT_LEVEL = 3, GC_MAX_LEVEL = 19 };

struct gc_frame {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out; /* has room for ZSTD_COMPRESSBOUND(in_size) */
    size_t out_size;
};

enum { GC_MAX_FRAMES_AT_ONCE = 8 };

/* The inputs lie in order in one buffer, and so do the outputs. */
struct gc_frames {
    struct gc_frame each[GC_MAX_FRAMES_AT_ONCE];
    size_t count;
};

/* The GPU that compresses at this level, or NULL. It is one that was asked for by name. */
const struct gc_device *gc_frames_gpu(struct gc_engine *engine, int level);

/*
 * Makes each input one frame that states its size. If a GPU does that, libzstd checks each frame.
 * Many threads may call it at once.
 */
GC_CHECKED gc_status gc_frames_compress(struct gc_engine *engine, struct gc_frames *frames,
                                        int level);

/* Fails unless `in` is exactly one frame, which gives exactly `out_size` bytes. */
GC_CHECKED gc_status gc_frame_decompress(const struct gc_frame *frame, const char *name);

static inline uint32_t gc_frame_word(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline bool gc_frame_is_skippable(const uint8_t *header)
{
    return (gc_frame_word(header) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* With its header. */
static inline uint64_t gc_skippable_size(const uint8_t header[GC_SKIPPABLE_HEADER_SIZE])
{
    return (uint64_t)GC_SKIPPABLE_HEADER_SIZE + gc_frame_word(header + 4);
}

#endif
