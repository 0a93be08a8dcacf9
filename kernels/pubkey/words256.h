/* Curve25519's 32-byte strings. No branch or address depends on their values. */
#ifndef GC_WORDS256_H
#define GC_WORDS256_H

#include "kernels/ciphers/dialect.h"

/* A scalar, or an encoded number or point, as little-endian words. */
typedef struct {
    gc_u32 word[8];
} words256;

/* All ones if they are equal, or else zero. */
GC_DEVICE gc_u32 words_equal(words256 a, words256 b)
{
    gc_u32 difference = 0;
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        difference |= a.word[i] ^ b.word[i];
    return (gc_u32)(((gc_u64)difference - 1) >> 32);
}

/* `mask` is all ones for `chosen`, or zero for `otherwise`. */
GC_DEVICE words256 words_select(gc_u32 mask, words256 chosen, words256 otherwise)
{
    mask = gc_opaque(mask);
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        otherwise.word[i] ^= mask & (chosen.word[i] ^ otherwise.word[i]);
    return otherwise;
}

GC_OUTLINED words256 words_load(GC_GLOBAL const unsigned char *bytes)
{
    words256 n = {{0}};
    GC_UNROLL
    for (int i = 0; i < 32; i++)
        n.word[i / 4] |= (gc_u32)bytes[i] << i % 4 * 8;
    return n;
}

GC_OUTLINED void words_store(GC_GLOBAL unsigned char *bytes, words256 n)
{
    GC_UNROLL
    for (int i = 0; i < 32; i++)
        bytes[i] = (unsigned char)(n.word[i / 4] >> i % 4 * 8);
}

/* Modulo 2^256. */
GC_DEVICE words256 words_add(words256 a, words256 b)
{
    gc_u64 carry = 0;
    GC_UNROLL
    for (int i = 0; i < 8; i++) {
        carry += (gc_u64)a.word[i] + b.word[i];
        a.word[i] = (gc_u32)carry;
        carry >>= 32;
    }
    return a;
}

/* Makes a multiple of the cofactor, 8, whose top bit is bit 254. */
GC_DEVICE words256 words_clamp(words256 scalar)
{
    scalar.word[0] &= ~7u;
    scalar.word[7] = (scalar.word[7] & 0x7fffffff) | 0x40000000;
    return scalar;
}

/* Returns bit 255, and moves the others up. Unlike an index, that keeps the words in registers. */
GC_DEVICE gc_u32 words_shift_out(words256 *n)
{
    gc_u32 top = n->word[7] >> 31;
    GC_UNROLL
    for (int i = 7; i > 0; i--)
        n->word[i] = n->word[i] << 1 | n->word[i - 1] >> 31;
    n->word[0] <<= 1;
    return top;
}

#endif
