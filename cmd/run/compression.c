#include "cmd/run/compression.h"

#include "cmd/ui/message.h"

const struct gc_option gc_zstd_flags[] = {
    {"z", NULL, "Compress with zstd before sealing, or decompress after opening",
     GC_FLAG(struct gc_compression_options, is_wanted)},
    {0},
};

const struct gc_option gc_level_flags[] = {
    {"level", "N",
     "Compress at this level, from 1 (fastest; a named GPU does it) to 19 (default: 3)",
     GC_NUMBER(struct gc_compression_options, level, 1, GC_MAX_LEVEL)},
    {0},
};

gc_status gc_compression_apply(struct gc_request *request,
                               struct gc_compression_options *compression,
                               const struct gc_run_options *options)
{
    const struct gc_number *level = &compression->level;

    if (!compression->is_wanted)
        return level->given ? gc_fail(GC_ERR_ARGUMENT, "-level needs -z") : GC_OK;
    if (options->pipeline != GC_PIPELINE_AUTO || options->chunk_size.given)
        return gc_fail(GC_ERR_ARGUMENT, "%s does not go with -z, which works in frames of 4 MiB",
                       options->chunk_size.given ? "-bufsize" : "-pipeline");
    compression->settings.level = level->given ? (int)level->value : GC_DEFAULT_LEVEL;
    request->compression = &compression->settings;
    return GC_OK;
}

void gc_compression_report(const struct gc_compression *compression, struct gc_engine *engine)
{
    const struct gc_device *gpu = gc_frames_gpu(engine, compression->level);

    if (gpu)
        gc_note("compressor   : %s, checked by libzstd", gpu->backend->name);
    else
        gc_note("compressor   : libzstd, level %d", compression->level);
}
