/* What to try when decryption fails. These are only hints: no flag is ever changed. */
#ifndef GC_ENC_HINTS_H
#define GC_ENC_HINTS_H

#include "io/convert/convert.h"

/* In each, `context` is the struct gc_enc. */

/* Warns if what is about to be decrypted with no header is plainly no ciphertext. */
GC_CHECKED gc_status gc_enc_check_start(void *context, struct gc_source *source);

/* For struct gc_run's advise(). */
void gc_enc_advise(void *context, struct gc_conversion *conversion, const char *path,
                   gc_status status);

#endif
