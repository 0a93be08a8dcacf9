#include "io/filter/zstd/frames.h"

struct compression {
    struct gc_frame *frames;
    int level;
};

static gc_status compress_one(void *context, uint64_t index)
{
    const struct compression *compression = context;
    struct gc_frame *frame = &compression->frames[index];

    frame->out_size = gc_zstd.compress(frame->out, ZSTD_COMPRESSBOUND(frame->in_size), frame->in,
                                       frame->in_size, compression->level);
    return gc_zstd_check(frame->out_size, "cannot compress");
}

gc_status gc_frames_compress(struct gc_engine *engine, struct gc_frame *frames, size_t count,
                             int level)
{
    return gc_workers_spread(gc_engine_workers(engine), count, compress_one,
                             &(struct compression){frames, level});
}

gc_status gc_frame_decompress(const struct gc_frame *frame, const char *name)
{
    /* The magic number is checked here, since libzstd may also take its formats from before 1.0. */
    if (frame->in_size >= 4 && gc_frame_word(frame->in) == ZSTD_MAGICNUMBER &&
        gc_zstd.findFrameCompressedSize(frame->in, frame->in_size) == frame->in_size) {
        size_t size = gc_zstd.decompress(frame->out, frame->out_size, frame->in, frame->in_size);
        if (size == frame->out_size || gc_zstd.isError(size))
            return gc_zstd_check(size, name);
    }
    return gc_fail(GC_ERR_FORMAT, "%s: a zstd frame does not agree with the seek table", name);
}
