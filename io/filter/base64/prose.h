/*
 * Telling base64 from the prose around it. To skip a damaged line as prose would lose data, and to
 * decode a word would invent some, so a line that could be either is an error.
 */
#ifndef GC_BASE64_PROSE_H
#define GC_BASE64_PROSE_H

#include "io/filter/base64/reader.h"

enum {
    GC_BASE64_LONG_RUN = 20,   /* more digits in a row than a word has letters */
    GC_BASE64_LOOKAHEAD = 128, /* enough of a line to judge it by */
};

/* From the start of the input, moves to the data's first digit, or to the end of a blank file. */
GC_CHECKED gc_status gc_base64_skip_prose(struct gc_base64_reader *reader);

/* How many words the line ahead has, or 0 if it does not read as words. */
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
