/* Hints for a file that has failed to decrypt. */
#ifndef GC_ADVICE_H
#define GC_ADVICE_H

#include "io/convert/convert.h"

/* Hints at what the last bytes of a seekable input show, such as filler. */
void gc_advise_on_end(const struct gc_conversion *conversion);

/* `path` is NULL for standard input. It may read on in the input, and overwrite gc_failure(). */
void gc_advise_opening(struct gc_conversion *conversion, const char *path, gc_status status,
                       bool has_identities);

/* The same, under -gcm-key. */
void gc_advise_opening_gcm(struct gc_conversion *conversion, const char *path, gc_status status);

#endif
