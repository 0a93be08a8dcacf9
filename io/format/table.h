/* The table of formats. A new one is a folder beside this file, and a row in table.c. */
#ifndef GC_FORMAT_TABLE_H
#define GC_FORMAT_TABLE_H

#include "io/format/age/age.h"
#include "io/format/gcm/gcm.h"
#include "io/format/openssl/openssl.h"

/* Sets *format to that of the file that comes next, or to NULL. It only peeks. */
GC_CHECKED gc_status gc_format_recognise(const struct gc_format **format, struct gc_source *source);

/* The format without a mark of its own whose suffix `path` has, or NULL. So it is only a guess. */
const struct gc_format *gc_format_guess(const char *path);

#endif
