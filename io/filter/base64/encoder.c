/* A large write is cut into slices, and workers encode the next few while one is being written. */
#include "io/filter/base64/base64.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

enum {
    SLICE_LINES = 4096,
    SLICE_BYTES = SLICE_LINES * GC_BASE64_LINE_BYTES,
    SLICE_TEXT = SLICE_LINES * (GC_BASE64_COLUMNS + 1) + 1,
    SLICES = 4, /* three threads encode faster than one writes */
};

struct slice {
    struct gc_task task;
    enum gc_base64_layout layout;
    const uint8_t *bytes;
    size_t size;
    size_t length, dirty; /* of the text; wiping only what was used keeps short runs quick */
    char text[SLICE_TEXT];
};

struct encoder {
    struct gc_sink sink;
    struct gc_workers *workers;
    uint8_t partial[GC_BASE64_LINE_BYTES]; /* an unfinished line */
    size_t partial_size;
    struct slice slices[SLICES];
};

/* One long line is encoded, and then moved down line by line into the room left before it. */
static void encode_slice(void *context)
{
    struct slice *slice = context;
    size_t lines =
        slice->layout == GC_BASE64_LINES ? gc_units(slice->size, GC_BASE64_LINE_BYTES) : 0;
    char *to = slice->text, *from = to + lines;

    slice->length = lines + gc_base64_encode(from, slice->bytes, slice->size, GC_BASE64_PADDED);
    slice->dirty = gc_max(slice->dirty, slice->length);
    for (; lines > 1; lines--, from += GC_BASE64_COLUMNS) {
        memmove(to, from, GC_BASE64_COLUMNS);
        to += GC_BASE64_COLUMNS;
        *to++ = '\n';
    }
    if (lines > 0) {
        memmove(to, from, (size_t)(slice->text + slice->length - from));
        slice->text[slice->length - 1] = '\n';
    }
}

/* `size` is a whole number of lines, except at the end of the stream. */
static gc_status write_lines(struct encoder *encoder, const uint8_t *bytes, size_t size)
{
    struct gc_sink *below = encoder->sink.below;
    size_t count = gc_units(size, SLICE_BYTES), started = 0;
    struct gc_workers *workers = count > 1 ? encoder->workers : NULL;
    size_t depth = workers ? SLICES : 1;
    gc_status status = GC_OK;

    for (size_t done = 0; done < (status == GC_OK ? count : started); done++) {
        for (; status == GC_OK && started < gc_min(count, done + depth); started++) {
            struct slice *next = &encoder->slices[started % depth];
            next->bytes = bytes + started * SLICE_BYTES;
            next->size = gc_min(SLICE_BYTES, size - started * SLICE_BYTES);
            next->task = (struct gc_task){.run = encode_slice, .context = next};
            if (started > 0 && workers)
                gc_workers_submit(workers, &next->task);
        }

        struct slice *slice = &encoder->slices[done % depth];
        if (done > 0 && workers)
            gc_workers_wait(workers, &slice->task);
        else
            encode_slice(slice);
        if (status == GC_OK)
            status = below->write(below, (const uint8_t *)slice->text, slice->length);
    }
    return status;
}

static gc_status write_partial(struct gc_sink *sink)
{
    struct encoder *encoder = (struct encoder *)sink;
    size_t size = encoder->partial_size;

    encoder->partial_size = 0;
    return write_lines(encoder, encoder->partial, size);
}

static gc_status encoder_write(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct encoder *encoder = (struct encoder *)sink;
    gc_status status = GC_OK;

    while (size > 0 && status == GC_OK) {
        size_t taken = gc_round_down(size, GC_BASE64_LINE_BYTES);
        if (taken > 0 && encoder->partial_size == 0) {
            status = write_lines(encoder, bytes, taken);
        } else {
            taken = gc_min(size, sizeof encoder->partial - encoder->partial_size);
            memcpy(encoder->partial + encoder->partial_size, bytes, taken);
            encoder->partial_size += taken;
            if (encoder->partial_size == sizeof encoder->partial)
                status = write_partial(sink);
        }
        bytes += taken;
        size -= taken;
    }
    return status;
}

static void encoder_destroy(struct gc_sink *sink)
{
    struct encoder *encoder = (struct encoder *)sink;

    for (size_t i = 0; i < SLICES; i++)
        gc_wipe(encoder->slices[i].text, encoder->slices[i].dirty);
    gc_wipe(encoder->partial, sizeof encoder->partial);
    free(encoder);
}

gc_status gc_base64_push_encoder(struct gc_sink **top, enum gc_base64_layout layout,
                                 struct gc_workers *workers)
{
    struct encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return gc_fail_memory();

    encoder->workers = workers;
    for (size_t i = 0; i < SLICES; i++)
        encoder->slices[i].layout = layout;
    encoder->sink = (struct gc_sink){
        .write = encoder_write, .finish = write_partial, .destroy = encoder_destroy};
    gc_sink_push(top, &encoder->sink);
    return GC_OK;
}
