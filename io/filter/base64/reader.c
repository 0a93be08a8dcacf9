#include "io/filter/base64/reader.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

gc_status gc_base64_need(struct gc_base64_reader *reader, size_t length)
{
    if (reader->length >= length || reader->exhausted)
        return GC_OK;

    reader->text = memmove(reader->window, reader->text, reader->length);
    while (reader->length < length && !reader->exhausted) {
        size_t got;
        gc_status status =
            gc_source_read_some(reader->source.below, reader->window + reader->length,
                                sizeof reader->window - reader->length, &got);
        reader->failed_below = status != GC_OK;
        if (status != GC_OK)
            return status;
        reader->length += got;
        reader->exhausted = got == 0;
    }
    return GC_OK;
}

void gc_base64_take(struct gc_base64_reader *reader, size_t count)
{
    memcpy(reader->digits + reader->digit_count, reader->text, count);
    reader->digit_count += count;
    gc_base64_skip(reader, count);
}

bool gc_base64_is_whole(const struct gc_base64_reader *reader)
{
    /* The digits that may end a group of one, two and three: those whose spare bits are zero. */
    static const char *const last_digits[] = {"", "AQgw", "AEIMQUYcgkosw048"};
    size_t rest = reader->digit_count % 4;

    return rest == 0 || strchr(last_digits[rest - 1], reader->digits[reader->digit_count - 1]);
}

/* Without a branch, so that the compiler makes vector code of it. */
static bool all_digits(const uint8_t *text, size_t length)
{
    uint8_t strays = 0;
    for (size_t i = 0; i < length; i++)
        strays |= !gc_base64_is_digit(text[i]);
    return !strays;
}

size_t gc_base64_span(const uint8_t *text, size_t length)
{
    enum { BLOCK = 32 };
    size_t span = 0;

    while (length - span >= BLOCK && all_digits(text + span, BLOCK))
        span += BLOCK;
    while (span < length && gc_base64_is_digit(text[span]))
        span++;
    return span;
}

/* EVP_DecodeBlock() is given whole groups of digits only, since it lets other characters pass. */
static gc_status decode_more(struct gc_base64_reader *reader)
{
    gc_status status = reader->scan(reader);
    size_t count = reader->digit_count;

    if (status == GC_ERR_FORMAT && reader->length > 0 && !reader->failed_below)
        gc_shape_explain(reader->expected, reader->text, reader->length);
    if (status == GC_OK && reader->ended)
        memset(reader->digits + count, 'A', 3);
    else
        count = gc_round_down(count, 4);
    if (EVP_DecodeBlock(reader->bytes, reader->digits, (int)gc_round_up(count, 4)) < 0)
        return gc_fail_libcrypto("%s: cannot decode base64", reader->source.name);

    reader->given = 0;
    reader->decoded = count * 3 / 4;
    reader->digit_count -= count;
    memmove(reader->digits, reader->digits + count, reader->digit_count);
    return status;
}

static gc_status reader_read(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct gc_base64_reader *reader = (struct gc_base64_reader *)source;

    *got = 0;
    while (reader->given == reader->decoded) {
        if (reader->ended || reader->outcome.status != GC_OK)
            return gc_outcome_restore(&reader->outcome);
        gc_outcome_save(&reader->outcome, decode_more(reader));
    }
    *got = gc_min(size, reader->decoded - reader->given);
    memcpy(buffer, reader->bytes + reader->given, *got);
    reader->given += *got;
    return GC_OK;
}

/* Wiping only as much as was read keeps short runs quick. */
static void reader_destroy(struct gc_source *source)
{
    struct gc_base64_reader *reader = (struct gc_base64_reader *)source;
    uint64_t used = gc_round_up(reader->offset + reader->length, 4);

    gc_wipe(reader->window, gc_min(used, sizeof reader->window));
    gc_wipe(reader->digits, gc_min(used, sizeof reader->digits));
    gc_wipe(reader->bytes, gc_min(used, sizeof reader->bytes));
    free(reader);
}

gc_status gc_base64_push_reader(struct gc_source **top, size_t size, enum gc_expected expected,
                                gc_status (*scan)(struct gc_base64_reader *reader))
{
    struct gc_base64_reader *reader = calloc(1, size);
    if (!reader)
        return gc_fail_memory();

    reader->text = reader->window;
    reader->scan = scan;
    reader->expected = expected;
    reader->source = (struct gc_source){.read = reader_read, .destroy = reader_destroy};
    gc_source_push(top, &reader->source);
    return GC_OK;
}
