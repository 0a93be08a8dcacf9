#include "io/filter/zlib.h"

#include <limits.h>
#include <stdbool.h>

#define ZLIB_CONST
#include <zlib.h>

#include "io/filter/shape.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

enum { BUFFER_SIZE = 64 << 10 };

/* With no cipher, zlib's window holds plaintext. */
static void *secret_alloc(void *unused, unsigned count, unsigned size)
{
    (void)unused;
    return gc_secret_alloc((size_t)count * size);
}

static void secret_free(void *unused, void *memory)
{
    (void)unused;
    gc_secret_free(memory);
}

static gc_status fail_zlib(const char *name, int result)
{
    if (result == Z_MEM_ERROR)
        return gc_fail_memory();
    return gc_fail(GC_ERR_SYSTEM, "%s: zlib: %s", name, zError(result));
}

struct encoder {
    struct gc_sink sink;
    z_stream stream;
    uint8_t buffer[BUFFER_SIZE];
};

static gc_status run_deflate(struct encoder *encoder, int flush)
{
    struct gc_sink *below = encoder->sink.below;
    z_stream *stream = &encoder->stream;
    gc_status status = GC_OK;

    do {
        stream->next_out = encoder->buffer;
        stream->avail_out = BUFFER_SIZE;
        int result = deflate(stream, flush);
        if (result == Z_STREAM_ERROR)
            return fail_zlib(below->name, result);
        if (stream->avail_out < BUFFER_SIZE)
            status = below->write(below, encoder->buffer, BUFFER_SIZE - stream->avail_out);
    } while (status == GC_OK && stream->avail_out == 0);
    return status;
}

static gc_status encoder_write(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct encoder *encoder = (struct encoder *)sink;
    gc_status status = GC_OK;

    encoder->stream.next_in = bytes;
    while (size > 0 && status == GC_OK) {
        encoder->stream.avail_in = (unsigned)gc_min(size, UINT_MAX);
        size -= encoder->stream.avail_in;
        status = run_deflate(encoder, Z_NO_FLUSH);
    }
    return status;
}

static gc_status encoder_finish(struct gc_sink *sink)
{
    struct encoder *encoder = (struct encoder *)sink;
    return encoder->stream.total_in > 0 ? run_deflate(encoder, Z_FINISH) : GC_OK;
}

static void encoder_destroy(struct gc_sink *sink)
{
    (void)deflateEnd(&((struct encoder *)sink)->stream); /* fails only for an unfinished stream */
    gc_secret_free(sink);
}

gc_status gc_zlib_push_encoder(struct gc_sink **top)
{
    struct encoder *encoder = gc_secret_alloc(sizeof *encoder);
    if (!encoder)
        return gc_fail_memory();

    encoder->stream = (z_stream){.zalloc = secret_alloc, .zfree = secret_free};
    int result = deflateInit(&encoder->stream, Z_DEFAULT_COMPRESSION);
    if (result != Z_OK) {
        gc_secret_free(encoder);
        return fail_zlib((*top)->name, result);
    }
    encoder->sink = (struct gc_sink){
        .write = encoder_write, .finish = encoder_finish, .destroy = encoder_destroy};
    gc_sink_push(top, &encoder->sink);
    return GC_OK;
}

struct decoder {
    struct gc_source source;
    z_stream stream;
    int result;     /* of the last inflate(); a bad one is reported after the bytes it gave */
    bool exhausted; /* the layer below has ended */
    uint8_t buffer[BUFFER_SIZE];
};

static gc_status refill(struct decoder *decoder)
{
    if (decoder->stream.avail_in > 0 || decoder->exhausted)
        return GC_OK;

    size_t got;
    gc_status status =
        gc_source_read_some(decoder->source.below, decoder->buffer, BUFFER_SIZE, &got);
    if (status != GC_OK)
        return status;
    decoder->stream.next_in = decoder->buffer;
    decoder->stream.avail_in = (unsigned)got;
    decoder->exhausted = got == 0;
    return GC_OK;
}

/* Turns inflate()'s last result into a status. Empty input is not an error. */
static gc_status check_end(const struct decoder *decoder)
{
    const z_stream *stream = &decoder->stream;
    const char *what;

    switch (decoder->result) {
    case Z_STREAM_END:
        what = stream->avail_in > 0 ? "more bytes after its end" : NULL;
        break;
    case Z_BUF_ERROR:
        what = stream->total_in > 0 ? "it is cut short" : NULL;
        break;
    case Z_NEED_DICT:
        what = "it needs a preset dictionary";
        break;
    case Z_DATA_ERROR:
        what = stream->msg ? stream->msg : "it is damaged";
        break;
    default:
        return fail_zlib(decoder->source.name, decoder->result);
    }
    if (!what)
        return GC_OK;
    gc_explain("%s: bad zlib stream at offset %lu: %s", decoder->source.name, stream->total_in,
               what);
    if (stream->total_in ==
        (size_t)(stream->next_in - decoder->buffer)) /* the start is still here */
        gc_shape_explain(GC_EXPECT_ZLIB, decoder->buffer, stream->total_in + stream->avail_in);
    return GC_ERR_FORMAT;
}

static gc_status decoder_read(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct decoder *decoder = (struct decoder *)source;
    z_stream *stream = &decoder->stream;

    stream->next_out = buffer;
    stream->avail_out = (unsigned)gc_min(size, UINT_MAX);
    for (*got = 0; *got == 0; *got = (size_t)(stream->next_out - buffer)) {
        gc_status status = refill(decoder);
        if (status != GC_OK)
            return status;
        if (decoder->result != Z_OK)
            return check_end(decoder);
        decoder->result = inflate(stream, Z_NO_FLUSH);
    }
    return GC_OK;
}

static void decoder_destroy(struct gc_source *source)
{
    (void)inflateEnd(&((struct decoder *)source)->stream);
    gc_secret_free(source);
}

gc_status gc_zlib_push_decoder(struct gc_source **top)
{
    struct decoder *decoder = gc_secret_alloc(sizeof *decoder);
    if (!decoder)
        return gc_fail_memory();

    decoder->stream = (z_stream){.zalloc = secret_alloc, .zfree = secret_free};
    int result = inflateInit(&decoder->stream);
    if (result != Z_OK) {
        gc_secret_free(decoder);
        return fail_zlib((*top)->name, result);
    }
    decoder->source = (struct gc_source){.read = decoder_read, .destroy = decoder_destroy};
    gc_source_push(top, &decoder->source);
    return GC_OK;
}
