#include "io/filter/armor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "io/filter/base64/reader.h"
#include "kernels/base/numbers.h"

enum { SPACE_LIMIT = 1024, LINE_SIZE = GC_BASE64_COLUMNS + 2 };

/* Goes under a base64 encoder, and puts the two lines around its text. */
struct frame {
    struct gc_sink sink;
    bool begun;
};

static gc_status frame_write(struct gc_sink *sink, const uint8_t *text, size_t length)
{
    static const uint8_t begin[] = GC_ARMOR_BEGIN "\n";
    struct frame *frame = (struct frame *)sink;

    gc_status status =
        frame->begun ? GC_OK : sink->below->write(sink->below, begin, sizeof begin - 1);
    frame->begun = true;
    return status == GC_OK ? sink->below->write(sink->below, text, length) : status;
}

static gc_status frame_finish(struct gc_sink *sink)
{
    static const uint8_t end[] = GC_ARMOR_END "\n";
    return frame_write(sink, end, sizeof end - 1);
}

static void frame_destroy(struct gc_sink *sink)
{
    free(sink);
}

gc_status gc_armor_push_encoder(struct gc_sink **top, struct gc_workers *workers)
{
    struct frame *frame = calloc(1, sizeof *frame);
    if (!frame)
        return gc_fail_memory();
    frame->sink =
        (struct gc_sink){.write = frame_write, .finish = frame_finish, .destroy = frame_destroy};

    struct gc_sink *sink = *top;
    gc_sink_push(&sink, &frame->sink);
    gc_status status = gc_base64_push_encoder(&sink, GC_BASE64_LINES, workers);
    if (status == GC_OK)
        *top = sink;
    else
        free(frame);
    return status;
}

/* Armor behind a byte-order mark or in UTF-16 counts too, so that the decoder names the fault. */
gc_status gc_armor_detect(struct gc_source *source, bool *armored)
{
    const char *wanted = "-----BEGINAGE";
    const uint8_t *text;
    size_t length;

    *armored = false;
    gc_status status = gc_source_peek(source, 2 * SPACE_LIMIT, &text, &length);
    if (status != GC_OK)
        return status;
    for (size_t i = 0; i < length && *wanted; i++) {
        if (text[i] == (uint8_t)*wanted)
            wanted++;
        else if (!gc_base64_is_space(text[i]) && text[i] != 0 && (text[i] < 0x80 || i > 2))
            break;
    }
    *armored = !*wanted;
    return GC_OK;
}

struct decoder {
    struct gc_base64_reader reader;
    enum { AT_START, IN_DATA, AFTER_DATA } place;
    size_t indent; /* blanks before the BEGIN line; each later line may have as many */
};

static gc_status fail_at(const struct gc_base64_reader *reader, size_t ahead, const char *what)
{
    return gc_fail(GC_ERR_FORMAT, "%s: bad armor at offset %" PRIu64 ": %s", reader->source.name,
                   reader->offset + ahead, what);
}

static bool comes_next(const struct gc_base64_reader *reader, const char *text)
{
    return reader->length >= strlen(text) && memcmp(reader->text, text, strlen(text)) == 0;
}

/* The size of the LF or CRLF at text[at], or 0. */
static size_t line_end(const struct gc_base64_reader *reader, size_t at)
{
    size_t cr = at < reader->length && reader->text[at] == '\r';
    return at + cr < reader->length && reader->text[at + cr] == '\n' ? cr + 1 : 0;
}

static bool is_blank(uint8_t c)
{
    return c == ' ' || c == '\t';
}

/* Leaves a line's worth of text ahead. *blanks counts those that it skipped on the last line. */
static gc_status skip_space(struct gc_base64_reader *reader, size_t *blanks)
{
    gc_status status = gc_base64_need(reader, SPACE_LIMIT + LINE_SIZE);
    for (size_t count = 0;
         status == GC_OK && reader->length > 0 && gc_base64_is_space(*reader->text); count++) {
        if (count == SPACE_LIMIT)
            return fail_at(reader, 0, "more than 1 KiB of whitespace");
        *blanks = is_blank(*reader->text) ? *blanks + 1 : 0;
        gc_base64_skip(reader, 1);
    }
    return status;
}

static gc_status scan_begin(struct decoder *decoder)
{
    struct gc_base64_reader *reader = &decoder->reader;
    size_t length = strlen(GC_ARMOR_BEGIN);

    gc_status status = skip_space(reader, &decoder->indent);
    if (status != GC_OK)
        return status;
    if (!comes_next(reader, GC_ARMOR_BEGIN))
        return fail_at(reader, 0, "expected the line " GC_ARMOR_BEGIN);
    if (line_end(reader, length) == 0)
        return fail_at(reader, length, "a line must end in LF or CRLF");
    gc_base64_skip(reader, length + line_end(reader, length));
    return GC_OK;
}

static gc_status scan_end(struct gc_base64_reader *reader)
{
    if (!comes_next(reader, GC_ARMOR_END))
        return fail_at(reader, 0, "expected the line " GC_ARMOR_END);
    gc_base64_skip(reader, strlen(GC_ARMOR_END) + line_end(reader, strlen(GC_ARMOR_END)));

    gc_status status = skip_space(reader, &(size_t){0});
    if (status == GC_OK && reader->length > 0)
        return fail_at(reader, 0, "more text after the END line");
    reader->ended = true;
    return status;
}

static gc_status scan_line(struct decoder *decoder)
{
    struct gc_base64_reader *reader = &decoder->reader;
    size_t digits = gc_base64_span(reader->text, gc_min(reader->length, GC_BASE64_COLUMNS + 1));
    size_t width = digits;

    while (width < gc_min(reader->length, gc_round_up(digits, 4)) && reader->text[width] == '=')
        width++;
    size_t end = line_end(reader, width);
    if (width > GC_BASE64_COLUMNS)
        return fail_at(reader, 0, "a line of more than 64 characters");
    if (width == reader->length)
        return fail_at(reader, width, "the END line is missing; the file is cut short");
    if (end == 0)
        return fail_at(reader, width, "a character that does not belong");
    if (width == 0)
        return fail_at(reader, 0, "an empty line");

    if (digits < GC_BASE64_COLUMNS) {
        uint8_t bytes[GC_BASE64_LINE_BYTES];
        size_t size;
        if (!gc_base64_decode(bytes, sizeof bytes, &size, (const char *)reader->text, width,
                              GC_BASE64_PADDED))
            return fail_at(reader, 0, "a short line that is not canonical, padded base64");
        decoder->place = AFTER_DATA;
    }
    gc_base64_take(reader, digits);
    gc_base64_skip(reader, width - digits + end);
    return GC_OK;
}

static gc_status scan(struct gc_base64_reader *reader)
{
    struct decoder *decoder = (struct decoder *)reader;

    if (decoder->place == AT_START) {
        decoder->place = IN_DATA;
        return scan_begin(decoder);
    }
    size_t line_size = decoder->indent + LINE_SIZE;
    gc_status status = gc_base64_need(reader, line_size);
    while (status == GC_OK && (reader->length >= line_size || reader->exhausted)) {
        for (size_t i = 0; i < decoder->indent && reader->length > 0 && is_blank(*reader->text);
             i++)
            gc_base64_skip(reader, 1);
        if (decoder->place == AFTER_DATA || (reader->length > 0 && *reader->text == '-'))
            return scan_end(reader);
        status = scan_line(decoder);
    }
    return status;
}

gc_status gc_armor_push_decoder(struct gc_source **top)
{
    return gc_base64_push_reader(top, sizeof(struct decoder), GC_EXPECT_ARMOR, scan);
}
