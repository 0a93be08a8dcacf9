/* The lists of checksums that sha256sum writes and checks. */
#ifndef GC_SUMS_H
#define GC_SUMS_H

#include <stdint.h>
#include <stdio.h>

#include "kernels/base/status.h"

#define GC_SUMS_NAME "SHA256SUMS"

enum { GC_SUM_SIZE = 32, GC_MAX_SUMS_SIZE = 1 << 30 };

struct gc_sum {
    const char *name; /* without any leading "./" */
    uint8_t digest[GC_SUM_SIZE];
};

/* Whether it is the name of the list or of its signature, which a list leaves out. */
bool gc_sums_is_own_name(const char *name);

/* Writes one line. The caller checks ferror(). */
void gc_sums_print(FILE *list, const char *name, const uint8_t digest[GC_SUM_SIZE]);

/*
 * Reads what `sha256sum --strict -c` reads, and fails if there is no checksum. The text has a NUL
 * after it, and is overwritten; the names point into it. The caller frees *sums either way.
 */
GC_CHECKED gc_status gc_sums_parse(struct gc_sum **sums, size_t *count, char *text, size_t size);

#endif
