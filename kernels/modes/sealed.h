/* age cuts plaintext into chunks of one size, and follows each with a tag. */
#ifndef GC_SEALED_H
#define GC_SEALED_H

enum {
    GC_SEALED_CHUNK_SIZE = 65536,
    GC_SEALED_TAG_SIZE = 16,
    GC_SEALED_SIZE = GC_SEALED_CHUNK_SIZE + GC_SEALED_TAG_SIZE,
};

#endif
