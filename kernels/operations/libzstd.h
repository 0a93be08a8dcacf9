/* The functions of libzstd that we use: ZSTD_compress() is gc_zstd.compress(). */
#ifndef GC_LIBZSTD_H
#define GC_LIBZSTD_H

#include <zstd.h>
#include <zstd_errors.h>

#include "kernels/base/status.h"

/* clang-format off */
#define GC_ZSTD_FUNCTIONS(X) \
    X(isError) X(getErrorCode) X(getErrorName) X(compress) X(decompress) \
    X(getFrameContentSize) X(findFrameCompressedSize) \
    X(createCCtx) X(freeCCtx) X(CCtx_setParameter) X(compressStream2) \
    X(createDCtx) X(freeDCtx) X(DCtx_setParameter) X(decompressStream)
/* clang-format on */

struct gc_zstd_api {
#define GC_DECLARE(name) __typeof__(ZSTD_##name) *(name);
    GC_ZSTD_FUNCTIONS(GC_DECLARE)
#undef GC_DECLARE
};

extern struct gc_zstd_api gc_zstd;

/* Must succeed before gc_zstd is used. */
GC_CHECKED gc_status gc_zstd_load(void);

/* Turns the result of a call into a status. `name` is the file's. */
GC_CHECKED gc_status gc_zstd_check(size_t result, const char *name);

#endif
