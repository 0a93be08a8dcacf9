/*
 * Finding base64 in a text. The data starts at the first run of base64 lines that reaches 20
 * characters, or its padding, or the end of the text. What comes above it is skipped, unless that
 * could be damaged data, which is an error.
 */
#ifndef GC_BASE64_LINES_H
#define GC_BASE64_LINES_H

#include "io/filter/base64/reader.h"

enum {
    GC_BASE64_LONG_RUN = 20,   /* more characters than a word has */
    GC_BASE64_LOOKAHEAD = 128, /* enough of a line to classify it */
};

/* From the start of the input, moves to the data's first digit, or to the end of a blank file. */
GC_CHECKED gc_status gc_base64_find_data(struct gc_base64_reader *reader);

/* How many words the line ahead has if it could be ordinary words, and otherwise 0. */
size_t gc_base64_count_words(const struct gc_base64_reader *reader);

/* Whether the '-' ahead has taken the place of a digit, rather than begun a closing line. */
bool gc_base64_is_stray_dash(const struct gc_base64_reader *reader);

/* Each is GC_ERR_FORMAT. `at` is a byte or a line within the text. */
GC_CHECKED gc_status gc_base64_fail(const struct gc_base64_reader *reader, uint64_t offset,
                                    const char *what);
GC_CHECKED gc_status gc_base64_fail_stray(const struct gc_base64_reader *reader, const uint8_t *at);
GC_CHECKED gc_status gc_base64_fail_ambiguous(const struct gc_base64_reader *reader,
                                              const uint8_t *at);

#endif
