/* Base64 in the standard alphabet (RFC 4648, section 4): as a stream, and for short strings. */
#ifndef GC_BASE64_H
#define GC_BASE64_H

#include <stdbool.h>

#include "io/file/stream.h"
#include "kernels/base/workers.h"

enum { GC_BASE64_COLUMNS = 64, GC_BASE64_LINE_BYTES = 48 };

enum gc_base64_layout {
    GC_BASE64_LINES,    /* 64 columns, and LF after every line */
    GC_BASE64_ONE_LINE, /* no LF at all */
};

/*
 * Writes what `openssl enc -a` writes; no bytes in, no bytes out. `workers`, if not NULL, encode
 * while the caller writes. Like every push, this leaves *top as it was if it fails.
 */
GC_CHECKED gc_status gc_base64_push_encoder(struct gc_sink **top, enum gc_base64_layout layout,
                                            struct gc_workers *workers);

/*
 * Reads either layout as editors and mail programs leave it: lines of any length, CRLF, blanks, a
 * byte-order mark, no padding, text before the data (lines.h), and anything after a line that
 * starts with
 * '-'. The rest is GC_ERR_FORMAT with its offset, once the bytes before it have been read.
 */
GC_CHECKED gc_status gc_base64_push_decoder(struct gc_source **top);

enum gc_base64_padding { GC_BASE64_UNPADDED, GC_BASE64_PADDED };

/* The room that gc_base64_encode() needs, padded or not. */
#define GC_BASE64_TEXT_SIZE(size) (((size) + 2) / 3 * 4 + 1)

/* Writes one line and a NUL, and returns its length. `size` is at most 1 GiB. */
size_t gc_base64_encode(char *text, const uint8_t *bytes, size_t size,
                        enum gc_base64_padding padding);

/*
 * Whether `text` is exactly what gc_base64_encode() makes of at most `capacity` bytes: no blanks,
 * no line ends and no spare bit set. If so, *size says how many. It sets no failure text.
 */
GC_CHECKED bool gc_base64_decode(uint8_t *bytes, size_t capacity, size_t *size, const char *text,
                                 size_t length, enum gc_base64_padding padding);

#endif
