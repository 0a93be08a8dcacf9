#include "io/filter/zstd/frames.h"

#include "kernels/compress/columns.h"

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

static gc_status compress_on_gpu(struct gc_engine *engine, struct gc_frames *frames)
{
    enum { MOST = GC_MAX_FRAMES_AT_ONCE };
    uint64_t in_offsets[MOST], in_sizes[MOST], out_offsets[MOST], rooms[MOST];
    uint32_t out_sizes[MOST] = {0};
    bool passed[MOST];
    struct gc_column in = {frames->each->in, 0, in_offsets, .sizes = in_sizes};
    struct gc_column out = {frames->each->out, 0, out_offsets, .sizes = rooms};

    for (size_t i = 0; i < frames->count; i++) {
        in_offsets[i] = frames->each[i].in - frames->each->in;
        in_sizes[i] = frames->each[i].in_size;
        in.size = in_offsets[i] + in_sizes[i];
        out_offsets[i] = frames->each[i].out - frames->each->out;
        rooms[i] = ZSTD_COMPRESSBOUND(in_sizes[i]);
        out.size = out_offsets[i] + rooms[i];
    }
    struct gc_batch batch = {
        &gc_operation_zstd, frames->count, passed,
        .columns = {[GC_ZSTD_DATA] = in,
                    [GC_ZSTD_FRAME] = out,
                    [GC_ZSTD_FRAME_SIZE] = {out_sizes, .size = sizeof *out_sizes}}};
    gc_status status = gc_engine_run_batch(engine, &batch);
    for (size_t i = 0; i < frames->count; i++)
        frames->each[i].out_size = out_sizes[i];
    return status;
}

const struct gc_device *gc_frames_gpu(struct gc_engine *engine, int level)
{
    const struct gc_device *device = gc_engine_device(engine);
    return level == GC_ZSTD_LEVEL && device->backend != &gc_cpu_backend ? device : NULL;
}

gc_status gc_frames_compress(struct gc_engine *engine, struct gc_frames *frames, int level)
{
    if (gc_frames_gpu(engine, level))
        return compress_on_gpu(engine, frames);
    return gc_workers_spread(gc_engine_workers(engine), frames->count, compress_one,
                             &(struct compression){frames->each, level});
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
