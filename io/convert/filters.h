/* The encodings around a file's ciphertext, as a set of flags. */
#ifndef GC_FILTERS_H
#define GC_FILTERS_H

#include "io/file/stream.h"
#include "kernels/base/workers.h"

enum gc_filter {
    GC_FILTER_ZLIB = 1 << 0, /* next to the file, as in OpenSSL: it compresses any base64 */
    GC_FILTER_BASE64 = 1 << 1,
    GC_FILTER_ONE_LINE = 1 << 2, /* with GC_FILTER_BASE64 */
    GC_FILTER_ARMOR = 1 << 3,    /* encoding only: age's header reader finds armor itself */
    GC_FILTER_HEX = 1 << 4,      /* encoding only */
};

GC_CHECKED gc_status gc_filters_push_decoders(struct gc_source **top, unsigned filters);
GC_CHECKED gc_status gc_filters_push_encoders(struct gc_sink **top, unsigned filters,
                                              struct gc_workers *workers);

#endif
