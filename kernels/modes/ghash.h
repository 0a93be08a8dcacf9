/*
 * GHASH's arithmetic (SP 800-38D, 6.3): polynomials modulo x^128 + x^7 + x^2 + x + 1.
 *
 * An element is a quad of big-endian words. The top bit of word 0 is the coefficient of x^0, so
 * multiplying by x shifts to the right. Nothing here branches on an element or indexes by one.
 */
#ifndef GC_GHASH_H
#define GC_GHASH_H

#include "kernels/modes/quad.h"

/* Turns a block, as it was loaded from memory, into an element, and the reverse. */
GC_DEVICE quad ghash_swap(quad block)
{
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        block.word[i] = gc_byte_swap(block.word[i]);
    return block;
}

/* Multiplies an unreduced product by x^bits, for 1 to 31 bits. */
GC_DEVICE void ghash_shift(gc_u32 product[8], gc_u32 bits)
{
    GC_UNROLL
    for (int i = 7; i > 0; i--)
        product[i] = product[i] >> bits | product[i - 1] << (32 - bits);
    product[0] >>= bits;
}

/* Folds the upper half of a product into the lower: x^128 is x^7 + x^2 + x + 1. */
GC_DEVICE quad ghash_reduce(gc_u32 product[8])
{
    quad result;

    product[4] ^= product[7] << 31 ^ product[7] << 30 ^ product[7] << 25;
    GC_UNROLL
    for (int i = 0; i < 4; i++) {
        gc_u32 word = product[4 + i], before = i > 0 ? product[3 + i] : 0;
        result.word[i] = product[i] ^ word ^ (word >> 1 | before << 31) ^
                         (word >> 2 | before << 30) ^ (word >> 7 | before << 25);
    }
    return result;
}

/* Horner's rule over the bits of all four words of `a` at once: about 1,000 instructions. */
GC_DEVICE quad ghash_multiply(quad a, quad b)
{
    gc_u32 product[8] = {0, 0, 0, 0, 0, 0, 0, 0};

    GC_ROLLED
    for (gc_u32 bit = 0; bit < 32; bit++) {
        ghash_shift(product, 1);
        GC_UNROLL
        for (int i = 0; i < 4; i++) {
            gc_u32 mask = 0 - (a.word[i] >> bit & 1);
            GC_UNROLL
            for (int j = 0; j < 4; j++)
                product[i + j] ^= b.word[j] & mask;
        }
    }
    return ghash_reduce(product);
}

#endif
