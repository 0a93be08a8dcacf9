/* What the chunk kernels give an AEAD to transform. */
#ifndef GC_CHUNK_H
#define GC_CHUNK_H

#include "kernels/modes/chunking.h"
#include "kernels/modes/quad.h"

struct chunk_view {
    GC_GLOBAL quad *out;
    GC_GLOBAL const quad *in;
    gc_u32 size; /* of the plaintext */
    gc_u32 nonce[GC_NONCE_WORDS];
    bool exists; /* false for threads that have no chunk while others of their group do */
};

#endif
