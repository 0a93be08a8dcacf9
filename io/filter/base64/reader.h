/*
 * What the tolerant decoder and the strict armor decoder share. Each supplies a scanner that picks
 * the digits out of the text; the reader buffers the text and turns the digits into bytes.
 */
#ifndef GC_BASE64_READER_H
#define GC_BASE64_READER_H

#include <stdbool.h>

#include "io/file/stream.h"
#include "io/filter/shape.h"

enum { GC_BASE64_WINDOW = 128 << 10 };

struct gc_base64_reader {
    struct gc_source source;

    /* The scanner's view of the input. */
    const uint8_t *text;
    size_t length;
    uint64_t offset; /* of text[0] */
    bool exhausted;  /* nothing follows the text */
    bool ended;      /* the scanner sets it after the last digit */

    /* Private to reader.c. */
    gc_status (*scan)(struct gc_base64_reader *reader);
    enum gc_expected expected;
    bool failed_below;
    size_t digit_count, given, decoded;
    struct gc_outcome outcome;
    uint8_t window[GC_BASE64_WINDOW];
    uint8_t digits[GC_BASE64_WINDOW + 8];
    uint8_t bytes[GC_BASE64_WINDOW / 4 * 3 + 6];
};

/*
 * Pushes a zeroed struct of `size` bytes that starts with a reader. One call of `scan` may take up
 * to a window of digits. If it fails, the whole groups before are still read, and the text from
 * where it stopped is looked up in the table of shapes.
 */
GC_CHECKED gc_status gc_base64_push_reader(struct gc_source **top, size_t size,
                                           enum gc_expected expected,
                                           gc_status (*scan)(struct gc_base64_reader *reader));

/* Makes the text at least this long, unless it is exhausted. At most a window. */
GC_CHECKED gc_status gc_base64_need(struct gc_base64_reader *reader, size_t length);

/* Moves past some text. */
static inline void gc_base64_skip(struct gc_base64_reader *reader, size_t length)
{
    reader->text += length;
    reader->length -= length;
    reader->offset += length;
}

/* Moves past some digits, and keeps them for decoding. */
void gc_base64_take(struct gc_base64_reader *reader, size_t count);

/* Whether the digits taken so far could be a complete encoding: their spare bits are zero. */
bool gc_base64_is_whole(const struct gc_base64_reader *reader);

/* How many digits the text starts with. '=' is not one. */
size_t gc_base64_span(const uint8_t *text, size_t length);

static inline bool gc_base64_is_digit(uint8_t c)
{
    return ((uint8_t)((c | 0x20) - 'a') < 26) | ((uint8_t)(c - '/') <= 10) | (c == '+');
}

/* isspace() in the C locale. */
static inline bool gc_base64_is_space(uint8_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif
