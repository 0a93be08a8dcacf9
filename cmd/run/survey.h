/* What can be said of an encrypted file without its key. */
#ifndef GC_SURVEY_H
#define GC_SURVEY_H

#include "cmd/ui/identify.h"
#include "io/format/age/header.h"
#include "io/format/openssl/salted.h"

/* After a failure, it holds what was learnt until then. */
struct gc_survey {
    const char *format; /* NULL if the file could not be read */
    bool armored, base64;
    struct gc_age_header header;             /* has no stanzas unless it is age's */
    char salt[2 * GC_DEFAULT_SALT_SIZE + 1]; /* in hex, or empty */

    bool is_sized, may_be_padded;
    uint64_t plaintext_size;     /* with any padding */
    struct gc_shell_line opener; /* empty if we cannot open it */
    const char *note;
};

/* NULL or "-" is standard input. Release the survey whatever the result. */
GC_CHECKED gc_status gc_survey_take(struct gc_survey *survey, const char *path);
void gc_survey_release(struct gc_survey *survey);

/* The tag that names the key of an SSH stanza; NULL for any other. */
const char *gc_survey_ssh_tag(const struct gc_age_stanza *stanza);

#endif
