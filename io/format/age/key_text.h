/* Keys as people type and save them. A failure never repeats the text. */
#ifndef GC_AGE_KEY_TEXT_H
#define GC_AGE_KEY_TEXT_H

#include "io/format/age/key.h"

#define GC_PEM_BEGIN "-----BEGIN "
#define GC_PEM_END "-----END "

/*
 * Rewrites `size` bytes as a string whose lines end in LF and have no blanks around them. Line
 * numbers stay as they were. There must be room for a NUL, and none inside. Returns the length.
 */
size_t gc_age_text_tidy(char *text, size_t size);

/*
 * Cuts the next line, or PEM block, off tidy text, and passes over comments and empty lines.
 * NULL at the end.
 */
struct gc_age_text {
    char *rest;
    bool has_prose; /* as PEM allows: a line that starts no private key is a comment */
    size_t lines_read;
    size_t line_number; /* where the last entry began */
};
char *gc_age_text_next(struct gc_age_text *text);

/*
 * If `entry` is a PEM block whose line breaks were removed, or replaced by blanks or by "\n", makes
 * a copy with 64 columns, for gc_secret_free(). Otherwise *block is NULL.
 */
GC_CHECKED gc_status gc_age_text_rewrap(char **block, const char *entry);

/*
 * Reads one entry, which it may cut short. The caller frees *key whatever the result.
 * GC_ERR_UNSUPPORTED is a valid key that we cannot use. GC_ERR_NO_KEY is an encrypted PEM key for
 * which `passphrase` is wrong or NULL.
 */
GC_CHECKED gc_status gc_age_parse_recipient(struct gc_age_key **key, char *entry);
GC_CHECKED gc_status gc_age_parse_identity(struct gc_age_key **key, char *entry,
                                           const struct gc_age_key *passphrase);

/* Whether an entry is written as age writes recipients, rather than as SSH does. */
bool gc_age_is_native_recipient(const char *entry);

/* Whether a secret key stands in what should have been public, such as a file name. */
bool gc_age_holds_identity(const char *text);

#endif
