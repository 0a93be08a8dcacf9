#include "cmd/run/compression.h"

#include <inttypes.h>

#include "cmd/ui/message.h"

const struct gc_option gc_zstd_flags[] = {
    {"z", NULL, "Compress with zstd before sealing, or decompress after opening",
     GC_FLAG(struct gc_compression_options, is_wanted)},
    {0},
};

const struct gc_option gc_level_flags[] = {
    {"level", "N", "Compress at this level, from 1 (fastest) to 19 (default: 3)",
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
    compression->settings.tally = &compression->tally;
    request->compression = &compression->settings;
    return GC_OK;
}

void gc_compression_report(const struct gc_compression *compression)
{
    const struct gc_tally *tally = compression->tally;

    if (tally->by_gpu + tally->wrong == 0)
        gc_note("compressor   : libzstd, level %d", compression->level);
    else if (tally->by_gpu == tally->items)
        gc_note("compressor   : %s, checked by libzstd", tally->backend);
    else
        gc_note("compressor   : libzstd, and %s for %" PRIu64 " of %" PRIu64 " frames%s",
                tally->backend, tally->by_gpu, tally->items,
                tally->wrong ? ", until it made a wrong one" : "");
}
