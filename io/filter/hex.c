#include "io/filter/hex.h"

#include <stdlib.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

struct encoder {
    struct gc_sink sink;
    uint8_t text[64 << 10];
};

/* Arithmetic rather than a table: the bytes are often a key, and the loop becomes vector code. */
static uint8_t hex_digit(uint8_t nibble)
{
    return (uint8_t)('0' + nibble + (nibble > 9) * ('a' - '9' - 1));
}

static gc_status encoder_write(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct encoder *encoder = (struct encoder *)sink;
    gc_status status = GC_OK;

    while (size > 0 && status == GC_OK) {
        size_t count = gc_min(size, sizeof encoder->text / 2);
        for (size_t i = 0; i < count; i++) {
            encoder->text[2 * i] = hex_digit(bytes[i] >> 4);
            encoder->text[2 * i + 1] = hex_digit(bytes[i] & 15);
        }
        status = sink->below->write(sink->below, encoder->text, 2 * count);
        bytes += count;
        size -= count;
    }
    return status;
}

static gc_status encoder_finish(struct gc_sink *sink)
{
    return sink->below->write(sink->below, (const uint8_t *)"\n", 1);
}

static void encoder_destroy(struct gc_sink *sink)
{
    gc_wipe(sink, sizeof(struct encoder));
    free(sink);
}

gc_status gc_hex_push_encoder(struct gc_sink **top)
{
    struct encoder *encoder = malloc(sizeof *encoder);
    if (!encoder)
        return gc_fail_memory();

    encoder->sink = (struct gc_sink){
        .write = encoder_write, .finish = encoder_finish, .destroy = encoder_destroy};
    gc_sink_push(top, &encoder->sink);
    return GC_OK;
}
