/* How a format cuts a stream into chunks for an AEAD. The host and the kernels both read this. */
#ifndef GC_CHUNKING_H
#define GC_CHUNKING_H

#include "kernels/ciphers/dialect.h"

enum { GC_MAX_AEAD_CHUNK_SIZE = 65536, GC_MAX_TAG_SIZE = 16, GC_NONCE_WORDS = 3 };

/* How a reader can tell that the stream has not been cut short. */
enum gc_final_rule {
    /* A byte of the nonce marks the final chunk. It may be full, and is empty only if alone. */
    GC_FINAL_MARKED,
    /* The final chunk is the only one that is not full, and may be empty. */
    GC_FINAL_SHORT,
};

/* Each chunk is stored as its ciphertext and then its tag. */
struct gc_chunking {
    gc_u32 chunk_size; /* of the plaintext; a multiple of 16 */
    gc_u32 tag_size;   /* the kernels take only GC_MAX_TAG_SIZE */
    gc_u32 final_rule; /* an enum gc_final_rule */
};

/* The parameters of a chunk kernel. */
struct gc_chunk_launch {
    gc_u64 first;  /* the number of the first chunk within its stream */
    gc_u64 count;  /* of chunks */
    gc_u64 size;   /* of the input, in bytes */
    gc_u64 ticket; /* when opening, the verdict to write for an authentic chunk */
    struct gc_chunking chunking;
    gc_u32 base_nonce[GC_NONCE_WORDS];
    gc_u32 last; /* whether the input ends the stream */
    gc_u32 padding;
};

/* The plaintext size of chunk `index` of a launch. */
GC_DEVICE gc_u32 gc_chunk_size(struct gc_chunk_launch launch, gc_u64 index, bool opening)
{
    gc_u32 tag_size = opening ? launch.chunking.tag_size : 0;
    if (index + 1 < launch.count)
        return launch.chunking.chunk_size;
    return (gc_u32)(launch.size - index * (launch.chunking.chunk_size + tag_size)) - tag_size;
}

/*
 * The nonce of chunk `index` of a launch, as little-endian words: the base nonce XOR the chunk's
 * big-endian number. Under GC_FINAL_MARKED, the number is followed by a byte that is 1 in the final
 * chunk and 0 in the others.
 */
GC_DEVICE void gc_chunk_nonce(gc_u32 nonce[GC_NONCE_WORDS], struct gc_chunk_launch launch,
                              gc_u64 index)
{
    gc_u64 number = launch.first + index;
    if (launch.chunking.final_rule == GC_FINAL_MARKED)
        number = number << 8 | (launch.last && index + 1 == launch.count);
    nonce[0] = launch.base_nonce[0];
    nonce[1] = launch.base_nonce[1] ^ gc_byte_swap((gc_u32)(number >> 32));
    nonce[2] = launch.base_nonce[2] ^ gc_byte_swap((gc_u32)number);
}

#endif
