/* Poly1305's arithmetic (RFC 8439, 2.5): numbers modulo 2^130 - 5, in five limbs of 26 bits. */
#ifndef GC_POLY1305_H
#define GC_POLY1305_H

#include "kernels/ciphers/dialect.h"

#define POLY_LIMB_MASK 0x3ffffffu

/* Limbs may exceed 26 bits by a little; a factor's must stay below 2^28. */
typedef struct {
    gc_u32 limb[5];
} poly_number;

GC_DEVICE poly_number poly_from_words(const gc_u32 word[4], gc_u32 bit128)
{
    poly_number n = {{
        word[0] & POLY_LIMB_MASK,
        (word[0] >> 26 | word[1] << 6) & POLY_LIMB_MASK,
        (word[1] >> 20 | word[2] << 12) & POLY_LIMB_MASK,
        (word[2] >> 14 | word[3] << 18) & POLY_LIMB_MASK,
        word[3] >> 8 | bit128 << 24,
    }};
    return n;
}

GC_DEVICE poly_number poly_clamp(const gc_u32 key[4])
{
    gc_u32 r[4] = {key[0] & 0x0fffffff, key[1] & 0x0ffffffc, key[2] & 0x0ffffffc,
                   key[3] & 0x0ffffffc};
    return poly_from_words(r, 0);
}

GC_DEVICE poly_number poly_add(poly_number a, poly_number b)
{
    GC_UNROLL
    for (int i = 0; i < 5; i++)
        a.limb[i] += b.limb[i];
    return a;
}

/* Brings wide limbs back to size. What leaves the top comes in at the bottom, five times over. */
GC_DEVICE poly_number poly_carry(const gc_u64 wide[5])
{
    poly_number n;
    gc_u64 carry = 0;
    GC_UNROLL
    for (int i = 0; i < 5; i++) {
        carry += wide[i];
        n.limb[i] = (gc_u32)carry & POLY_LIMB_MASK;
        carry >>= 26;
    }
    carry = 5 * carry + n.limb[0];
    n.limb[0] = (gc_u32)carry & POLY_LIMB_MASK;
    n.limb[1] += (gc_u32)(carry >> 26);
    return n;
}

GC_DEVICE poly_number poly_multiply(poly_number a, poly_number b)
{
    gc_u64 wide[5] = {0, 0, 0, 0, 0};
    GC_UNROLL
    for (int i = 0; i < 5; i++) {
        GC_UNROLL
        for (int j = 0; j < 5; j++)
            wide[(i + j) % 5] += (gc_u64)a.limb[i] * (i + j < 5 ? b.limb[j] : 5 * b.limb[j]);
    }
    return poly_carry(wide);
}

/* The low 128 bits of `n`, fully reduced, plus `s`. `n` comes from poly_carry(). */
GC_DEVICE void poly_tag(gc_u32 tag[4], poly_number n, const gc_u32 s[4])
{
    /* n is below twice the modulus, and reaches it exactly if n + 5 reaches 2^130. */
    gc_u32 over = 5;
    GC_UNROLL
    for (int i = 0; i < 5; i++)
        over = (over + n.limb[i]) >> 26;

    gc_u64 sum = 5 * over + n.limb[0];
    GC_UNROLL
    for (int i = 0; i < 4; i++) {
        sum += ((gc_u64)n.limb[i + 1] << (26 - 6 * i)) + s[i];
        tag[i] = (gc_u32)sum;
        sum >>= 32;
    }
}

#endif
