#include "io/convert/compressed.h"

#include "io/convert/reader.h"
#include "io/convert/writer.h"
#include "io/pipeline/pulled.h"

static unsigned share_of_workers(const struct gc_transfer *transfer)
{
    return (unsigned)gc_units(gc_workers_count(gc_engine_workers(transfer->engine)),
                              1 + transfer->neighbours);
}

/* Sealing */

static gc_status seal_frames(void *writer, const struct gc_frame *frames, size_t count)
{
    gpucrypt_span spans[GC_MAX_FRAMES_PER_WRITE];

    for (size_t i = 0; i < count; i++)
        spans[i] = (gpucrypt_span){.memory = frames[i].out, .size = frames[i].out_size};
    return gc_writer_write(writer, spans, count, NULL);
}

static gc_status compress_input(struct gc_input *input, const struct gc_compressor_options *options)
{
    struct gc_compressor *compressor;

    gc_status status = gc_compressor_create(&compressor, options);
    if (status == GC_OK)
        status = gc_compressor_add_input(compressor, input);
    if (status == GC_OK)
        status = gc_compressor_finish(compressor, &(struct gc_buffer){0});
    gc_compressor_destroy(compressor);
    return status == GC_OK ? gc_input_check_size(input) : status;
}

static gc_status seal(const struct gc_transfer *transfer, const struct gc_compression *compression)
{
    struct gc_writer writer;
    struct gc_compressor_options options = {.engine = transfer->engine,
                                            .level = compression->level,
                                            .threads = share_of_workers(transfer),
                                            .meter = transfer->meter,
                                            .write = seal_frames,
                                            .context = &writer};

    gc_status status = gc_writer_attach(&writer, transfer->engine, transfer->output, transfer->key);
    writer.may_map = transfer->may_map;
    if (status == GC_OK)
        status = compression->produce ? compression->produce(compression->context, options)
                                      : compress_input(transfer->input, &options);
    if (status == GC_OK)
        status = gc_writer_finish(&writer);
    gc_writer_detach(&writer);
    return status;
}

/* Opening */

static gc_status read_range(void *context, uint8_t *buffer, size_t size, uint64_t offset,
                            size_t *got)
{
    const struct gc_reader *reader = context;
    gpucrypt_range range = {.offset = gc_min(offset, reader->size), .memory = buffer};

    range.size = gc_min(size, reader->size - range.offset);
    gc_status status = gc_reader_read(reader, &range, 1, NULL);
    *got = status == GC_OK ? range.size : 0;
    return status;
}

static gc_status read_next(void *source, uint8_t *buffer, size_t size, uint64_t offset, size_t *got)
{
    (void)offset;
    return gc_source_read_some(source, buffer, size, got);
}

static gc_status decompress(const struct gc_transfer *transfer,
                            const struct gc_decompressor_options *options)
{
    struct gc_range range = transfer->range ? *transfer->range : (struct gc_range){0, UINT64_MAX};
    struct gc_decompressor *from;

    gc_status status = gc_decompressor_create(&from, options);
    if (status == GC_OK)
        status = gc_decompressor_seek(from, range.offset);
    if (status == GC_OK && transfer->output)
        status = gc_decompressor_copy(from, transfer->output, range.length);
    if (status == GC_OK)
        status = gc_decompressor_finish(from);
    gc_decompressor_destroy(from);
    return status;
}

static gc_status open_stored(const struct gc_transfer *transfer,
                             const struct gc_compression *compression, struct gc_stored stored)
{
    struct gc_decompressor_options options = {.stored = stored,
                                              .workers = gc_engine_workers(transfer->engine),
                                              .threads = share_of_workers(transfer),
                                              .meter = transfer->meter,
                                              .audits = compression->audits};

    options.stored.name = transfer->input->name;
    gc_status status = compression->consume ? compression->consume(compression->context, options)
                                            : decompress(transfer, &options);
    return status == GC_OK ? gc_input_check_size(transfer->input) : status;
}

static gc_status open_in_order(const struct gc_transfer *transfer,
                               const struct gc_compression *compression)
{
    struct gc_transfer whole = *transfer;
    struct gc_source *source = NULL;

    whole.output = NULL;
    whole.range = NULL;
    whole.meter = NULL;
    gc_status status = gc_transfer_as_source(&source, &whole);
    if (status == GC_OK)
        status = open_stored(transfer, compression,
                             (struct gc_stored){.read = read_next, .context = source});
    gc_source_destroy(source);
    return status;
}

/* A file with a damaged end is read as a pipe is, which gives all that lies before the damage. */
gc_status gc_compressed_run(const struct gc_transfer *transfer,
                            const struct gc_compression *compression)
{
    struct gc_reader reader;

    if (gc_key_direction(transfer->key) == GC_ENCRYPT)
        return seal(transfer, compression);
    if (!gc_input_is_seekable(transfer->input))
        return open_in_order(transfer, compression);

    gc_status status = gc_reader_attach(&reader, transfer->engine, transfer->input, transfer->key);
    if (status != GC_OK)
        return status == GC_ERR_AUTH ? open_in_order(transfer, compression) : status;
    return open_stored(
        transfer, compression,
        (struct gc_stored){
            .seekable = true, .size = reader.size, .read = read_range, .context = &reader});
}
