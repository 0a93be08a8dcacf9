/*
 * Numbers modulo L = 2^252 + 27742317777372353535851937790883648493, the order of Ed25519's base
 * point, by Montgomery's method with R = 2^256. No branch or address depends on a number.
 */
#ifndef GC_SCALAR25519_H
#define GC_SCALAR25519_H

#include "kernels/pubkey/words256.h"

#define SCALAR_MINUS_INVERSE 0x12547e1bu /* -1 / L modulo 2^32 */

GC_TABLE words256 scalar_order = {{0x5cf5d3ed, 0x5812631a, 0xa2f79cd6, 0x14def9de, 0x00000000,
                                   0x00000000, 0x00000000, 0x10000000}};
GC_TABLE words256 scalar_r = {{0x8d98951d, 0xd6ec3174, 0x737dcf70, 0xc6ef5bf4, 0xfffffffe,
                               0xffffffff, 0xffffffff, 0x0fffffff}};
GC_TABLE words256 scalar_r_squared = {{0x449c0f01, 0xa40611e3, 0x68859347, 0xd00e1ba7, 0x17f5be65,
                                       0xceec73d2, 0x7c309a3d, 0x0399411b}};

/* Subtracts L, unless `n` is below it. */
GC_DEVICE words256 scalar_trim(words256 n)
{
    words256 less;
    gc_u32 borrow = 0;
    GC_UNROLL
    for (int i = 0; i < 8; i++) {
        gc_u64 difference = (gc_u64)n.word[i] - scalar_order.word[i] - borrow;
        less.word[i] = (gc_u32)difference;
        borrow = (gc_u32)(difference >> 63);
    }
    return words_select(0 - borrow, n, less);
}

GC_DEVICE bool scalar_is_reduced(words256 n)
{
    return words_equal(n, scalar_trim(n)) != 0;
}

/* Both must be below L. */
GC_DEVICE words256 scalar_add(words256 a, words256 b)
{
    return scalar_trim(words_add(a, b));
}

/* a b / R. `b` must be below L, which keeps the running sum below 2L. */
GC_OUTLINED words256 scalar_montgomery(words256 a, words256 b)
{
    words256 sum = {{0}};
    GC_ROLLED
    for (int i = 0; i < 8; i++) {
        gc_u32 word = a.word[0], factor = (sum.word[0] + word * b.word[0]) * SCALAR_MINUS_INVERSE;
        gc_u64 product = 0, reduced = 0;
        GC_UNROLL
        for (int j = 0; j < 8; j++) {
            product = (product >> 32) + (gc_u64)word * b.word[j] + sum.word[j];
            reduced = (reduced >> 32) + (gc_u64)factor * scalar_order.word[j] + (gc_u32)product;
            if (j > 0) {
                sum.word[j - 1] = (gc_u32)reduced;
                a.word[j - 1] = a.word[j];
            }
        }
        sum.word[7] = (gc_u32)(product >> 32) + (gc_u32)(reduced >> 32);
    }
    return scalar_trim(sum);
}

GC_DEVICE words256 scalar_reduce(words256 n)
{
    return scalar_montgomery(n, scalar_r);
}

/* Of low + 2^256 high. */
GC_DEVICE words256 scalar_reduce_wide(words256 low, words256 high)
{
    return scalar_add(scalar_reduce(low), scalar_montgomery(high, scalar_r_squared));
}

GC_DEVICE words256 scalar_multiply(words256 a, words256 b)
{
    return scalar_montgomery(a, scalar_montgomery(b, scalar_r_squared));
}

#endif
