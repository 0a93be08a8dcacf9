/* A sealed payload whose plaintext is in zstd's seekable format. */
#ifndef GC_COMPRESSED_H
#define GC_COMPRESSED_H

#include "io/filter/zstd/compressor.h"
#include "io/filter/zstd/decompressor.h"
#include "io/pipeline/transfer.h"

#define GC_COMPRESSED_SUFFIX ".zst" /* it comes before that of the format */

struct gc_compression {
    int level;
    bool audits; /* when opening: read all of it in order, and check any seek table */

    /*
     * If set, these stand in for the input when sealing and for the output when opening. Each makes
     * a compressor or a decompressor, and finishes it.
     */
    gc_status (*produce)(void *context, struct gc_compressor_options options);
    gc_status (*consume)(void *context, struct gc_decompressor_options options);
    void *context;
};

/* As gc_transfer_run(), for the key of an AEAD. A range counts uncompressed bytes. */
GC_CHECKED gc_status gc_compressed_run(const struct gc_transfer *transfer,
                                       const struct gc_compression *compression);

#endif
