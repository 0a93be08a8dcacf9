/* Hints for a sealed file that has failed to open. */
#ifndef GC_ADVICE_H
#define GC_ADVICE_H

#include "io/convert/convert.h"

/* `path` is NULL for standard input. It may read on in the input, and spoil gc_failure(). */
void gc_advise_opening(struct gc_conversion *conversion, const char *path, gc_status status,
                       bool has_identities);

#endif
