/* Hashing bytes with sha2.h, one message at a time: byte order and padding (FIPS 180-4, 5.1). */
#ifndef GC_HASH_MESSAGE_H
#define GC_HASH_MESSAGE_H

#include "kernels/hash/sha2.h"

typedef struct __attribute__((aligned(16), may_alias)) {
    gc_u32 word[4];
} sha_quad;

GC_DEVICE void sha_load_aligned(sha_word w[16], GC_GLOBAL const sha_quad *block)
{
    GC_UNROLL
    for (int q = 0; q < SHA_BLOCK_SIZE / 16; q++) {
        sha_quad quad = block[q];
        GC_UNROLL
        for (int i = 0; i < 4; i += SHA_WORD_SIZE / 4) {
            gc_u64 high = gc_byte_swap(quad.word[i]);
            w[(16 * q + 4 * i) / SHA_WORD_SIZE] =
                sha_splat((sha_scalar)SHA_PICK(high, high << 32 | gc_byte_swap(quad.word[i | 1])));
        }
    }
}

/* The block that starts `at` bytes in, as if the message went on with the byte `end` and zeros. */
GC_DEVICE void sha_load(sha_word w[16], GC_GLOBAL const unsigned char *message, gc_u32 size,
                        gc_u32 at, gc_u32 end)
{
    if (at + SHA_BLOCK_SIZE <= size && (gc_u64)message % sizeof(sha_quad) == 0) {
        sha_load_aligned(w, (GC_GLOBAL const sha_quad *)(message + at));
        return;
    }
    GC_UNROLL
    for (int i = 0; i < 16; i++) {
        sha_scalar word = 0;
        GC_ROLLED
        for (int byte = 0; byte < SHA_WORD_SIZE; byte++, at++)
            word = word << 8 | (at < size ? message[at] : at == size ? end : 0);
        w[i] = sha_splat(word);
    }
}

/* Ends a hash with `size` more bytes, under 2 GiB. The state has taken `before`, in whole blocks.
 */
GC_DEVICE void sha_finish(sha_word state[8], gc_u32 before, GC_GLOBAL const unsigned char *message,
                          gc_u32 size)
{
    gc_u32 last = (size + 2 * SHA_WORD_SIZE) / SHA_BLOCK_SIZE * SHA_BLOCK_SIZE;
    gc_u64 bits = 8 * ((gc_u64)before + size);
    sha_word w[16];

    GC_ROLLED
    for (gc_u32 at = 0; at <= last; at += SHA_BLOCK_SIZE) {
        sha_load(w, message, size, at, 0x80);
        if (at == last) {
            w[14] = sha_splat(SHA_PICK((gc_u32)(bits >> 32), 0));
            w[15] = sha_splat((sha_scalar)bits);
        }
        sha_compress(state, w);
    }
}

GC_DEVICE void sha_store(GC_GLOBAL unsigned char *digest, const sha_scalar state[8])
{
    GC_UNROLL
    for (gc_u32 i = 0; i < SHA_DIGEST_SIZE; i++)
        digest[i] = (unsigned char)(state[i / SHA_WORD_SIZE] >> ~i % SHA_WORD_SIZE * 8);
}

#endif
