/* The columns of gc_operation_zstd, which makes each item one frame of RFC 8878. */
#ifndef GC_ZSTD_COLUMNS_H
#define GC_ZSTD_COLUMNS_H

enum {
    GC_ZSTD_DATA,
    GC_ZSTD_FRAME, /* has room for ZSTD_COMPRESSBOUND() of the data's size */
    GC_ZSTD_FRAME_SIZE,
};

enum { GC_ZSTD_MAX_DATA = 16 << 20 };
enum { GC_ZSTD_LEVEL = 1 }; /* of libzstd, for which the operation stands in */

#endif
