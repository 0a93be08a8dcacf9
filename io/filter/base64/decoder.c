/* The tolerant scanner: everything from the first digit of the data to its end. */
#include "io/filter/base64/base64.h"

#include "io/filter/base64/prose.h"
#include "kernels/base/numbers.h"

struct decoder {
    struct gc_base64_reader reader;
    bool started;
    uint64_t digits, padding; /* how many of each so far */
    uint64_t data_end;        /* the offset just past the last digit */

    /* Where no padding marks the end, the widths of the lines are all that can show damage. */
    uint64_t column;
    uint64_t width, earlier_width; /* of the last two lines that were not blank */
    uint64_t width_changes;        /* the last line aside */
    uint64_t breaks;               /* blank lines, and lines shorter than the one before */
    bool after_break, after_cr;
};

/* With full padding, spare bits are ignored, as in OpenSSL. Without it, they show truncation. */
static gc_status end_data(struct decoder *decoder)
{
    struct gc_base64_reader *reader = &decoder->reader;

    if ((decoder->digits + decoder->padding) % 4 != 0) {
        bool one_odd_line = decoder->width_changes == 1 || decoder->width_changes == 2;
        if (decoder->padding > 0 || one_odd_line || !gc_base64_is_whole(reader))
            return gc_base64_fail(reader, decoder->data_end,
                                  "the data is cut short, or has lost or gained characters");
    }
    reader->ended = true;
    return GC_OK;
}

/* Words after unpadded data would decode too. One word counts only after a short or blank line. */
static bool is_trailing_text(const struct decoder *decoder, size_t run)
{
    if (run >= gc_min(gc_max(decoder->width, decoder->earlier_width), GC_BASE64_LONG_RUN))
        return false;
    size_t words = gc_base64_count_words(&decoder->reader);
    return words > 1 || (words == 1 && decoder->after_break && decoder->breaks == 1);
}

static gc_status scan_digits(struct decoder *decoder, size_t run)
{
    struct gc_base64_reader *reader = &decoder->reader;

    if (decoder->padding > 0)
        return gc_base64_fail(reader, reader->offset, "more text after the final '='");
    if (decoder->column == 0) {
        if (is_trailing_text(decoder, run))
            return gc_base64_fail_ambiguous(reader, reader->text);
        decoder->width_changes +=
            decoder->earlier_width && decoder->width != decoder->earlier_width;
        decoder->after_break = false;
    }
    gc_base64_take(reader, run);
    decoder->digits += run;
    decoder->column += run;
    decoder->data_end = reader->offset;
    return GC_OK;
}

static gc_status scan_padding(struct decoder *decoder)
{
    struct gc_base64_reader *reader = &decoder->reader;
    uint64_t rest = decoder->digits % 4;

    if (rest < 2 || rest + decoder->padding == 4)
        return gc_base64_fail(reader, reader->offset,
                              "a misplaced '='; the data may have lost or gained characters");
    decoder->padding++;
    decoder->column++;
    gc_base64_skip(reader, 1);
    return GC_OK;
}

static void end_line(struct decoder *decoder)
{
    if (decoder->column < decoder->width && !decoder->after_break) {
        decoder->after_break = true;
        decoder->breaks++;
    }
    if (decoder->column > 0) {
        decoder->earlier_width = decoder->width;
        decoder->width = decoder->column;
    }
    decoder->column = 0;
}

static gc_status scan_token(struct decoder *decoder)
{
    struct gc_base64_reader *reader = &decoder->reader;
    uint8_t c = *reader->text;
    bool after_cr = decoder->after_cr;

    decoder->after_cr = c == '\r';
    if (gc_base64_is_space(c)) {
        if (c == '\r' || (c == '\n' && !after_cr))
            end_line(decoder);
        gc_base64_skip(reader, 1);
        return GC_OK;
    }
    size_t run = gc_base64_span(reader->text, reader->length);
    if (run > 0)
        return scan_digits(decoder, run);
    if (c == '=')
        return scan_padding(decoder);
    if (c == '-' && decoder->column == 0 &&
        (decoder->padding > 0 || !gc_base64_is_stray_dash(reader)))
        return end_data(decoder);
    return gc_base64_fail_stray(reader, reader->text);
}

static gc_status scan(struct gc_base64_reader *reader)
{
    struct decoder *decoder = (struct decoder *)reader;

    if (!decoder->started) {
        decoder->started = true;
        return gc_base64_skip_prose(reader);
    }
    gc_status status = gc_base64_need(reader, GC_BASE64_LOOKAHEAD);
    while (status == GC_OK && !reader->ended &&
           (reader->length >= GC_BASE64_LOOKAHEAD || reader->exhausted))
        status = reader->length > 0 ? scan_token(decoder) : end_data(decoder);
    return status;
}

gc_status gc_base64_push_decoder(struct gc_source **top)
{
    return gc_base64_push_reader(top, sizeof(struct decoder), GC_EXPECT_BASE64, scan);
}
