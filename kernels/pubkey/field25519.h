/*
 * Numbers modulo p = 2^255 - 19, in ten limbs of 26 and 25 bits by turns (Bernstein and Schwabe,
 * "NEON crypto", 2012). The spare bits let a product be a plain run of wide multiply-adds, with no
 * carry flag, which OpenCL C lacks. No branch or address depends on a number.
 *
 * A number has weight n if its limbs are at most n times their nominal size, give or take 1%.
 * Products and field_carry() have weight 1. Sums are not carried, so their weights add up.
 */
#ifndef GC_FIELD25519_H
#define GC_FIELD25519_H

#include "kernels/pubkey/words256.h"

#define FIELD_LIMBS 10
#define FIELD_BITS(limb) (26 - ((limb)&1))
#define FIELD_MASK(limb) ((1u << FIELD_BITS(limb)) - 1)
#define FIELD_POSITION(limb) ((51 * (limb) + 1) / 2)

typedef struct {
    gc_u32 limb[FIELD_LIMBS];
} field;

GC_DEVICE field field_select(gc_u32 mask, field chosen, field otherwise)
{
    mask = gc_opaque(mask);
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++)
        otherwise.limb[i] ^= mask & (chosen.limb[i] ^ otherwise.limb[i]);
    return otherwise;
}

GC_DEVICE field field_small(gc_u32 value)
{
    field n = {{value, 0, 0, 0, 0, 0, 0, 0, 0, 0}};
    return n;
}

GC_DEVICE field field_add(field a, field b)
{
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++)
        a.limb[i] += b.limb[i];
    return a;
}

/* `b` must have weight 1. Adding 2p keeps the limbs positive, and adds 2 to the weight of `a`. */
GC_DEVICE field field_subtract(field a, field b)
{
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++)
        a.limb[i] += 2 * (FIELD_MASK(i) - (i == 0 ? 18 : 0)) - b.limb[i];
    return a;
}

GC_DEVICE field field_negate(field a)
{
    return field_subtract(field_small(0), a);
}

/* What leaves the top limb comes in at the bottom 19 times over, since 2^255 = 19. */
GC_DEVICE field field_carry(field a)
{
    field n;
    n.limb[0] = (a.limb[0] & FIELD_MASK(0)) + 19 * (a.limb[9] >> FIELD_BITS(9));
    GC_UNROLL
    for (int i = 1; i < FIELD_LIMBS; i++)
        n.limb[i] = (a.limb[i] & FIELD_MASK(i)) + (a.limb[i - 1] >> FIELD_BITS(i - 1));
    return n;
}

GC_DEVICE field field_carry_wide(const gc_u64 wide[FIELD_LIMBS])
{
    field n;
    gc_u64 carry = 0;
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++) {
        carry += wide[i];
        n.limb[i] = (gc_u32)carry & FIELD_MASK(i);
        carry >>= FIELD_BITS(i);
    }
    carry = 19 * carry + n.limb[0];
    n.limb[0] = (gc_u32)carry & FIELD_MASK(0);
    n.limb[1] += (gc_u32)(carry >> FIELD_BITS(0));
    return n;
}

GC_DEVICE field field_scale(field a, gc_u32 factor)
{
    gc_u64 wide[FIELD_LIMBS];
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++)
        wide[i] = (gc_u64)a.limb[i] * factor;
    return field_carry_wide(wide);
}

/*
 * `a` may have weight 9, and `b` weight 3, so that 19 times its limbs fit a word. Two odd limbs
 * meet one bit above the limb of their product.
 */
GC_OUTLINED field field_multiply(field a, field b)
{
    gc_u64 wide[FIELD_LIMBS] = {0};
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++) {
        GC_UNROLL
        for (int j = 0; j < FIELD_LIMBS; j++)
            wide[(i + j) % FIELD_LIMBS] +=
                (gc_u64)(a.limb[i] << (i & j & 1)) * (b.limb[j] * (i + j < FIELD_LIMBS ? 1 : 19));
    }
    return field_carry_wide(wide);
}

/* `a` may have weight 3. */
GC_OUTLINED field field_square(field a)
{
    gc_u64 wide[FIELD_LIMBS] = {0};
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++) {
        GC_UNROLL
        for (int j = 0; j < FIELD_LIMBS; j++)
            if (i <= j)
                wide[(i + j) % FIELD_LIMBS] += (gc_u64)(a.limb[i] << ((i & j & 1) + (i < j))) *
                                               (a.limb[j] * (i + j < FIELD_LIMBS ? 1 : 19));
    }
    return field_carry_wide(wide);
}

/* a^(2^squarings) * b: one link of an addition chain. */
GC_OUTLINED field field_link(field a, int squarings, field b)
{
    GC_ROLLED
    for (int i = 0; i < squarings; i++)
        a = field_square(a);
    return field_multiply(a, b);
}

/* a^((p - 5) / 8) = a^(2^252 - 3). Each `onesN` is a^(2^N - 1). */
GC_OUTLINED field field_power_p58(field a)
{
    field ones2 = field_link(a, 1, a);
    field ones5 = field_link(field_link(ones2, 2, ones2), 1, a);
    field ones10 = field_link(ones5, 5, ones5);
    field ones25 = field_link(field_link(ones10, 10, ones10), 5, ones5);
    field ones50 = field_link(ones25, 25, ones25);
    field ones125 = field_link(field_link(ones50, 50, ones50), 25, ones25);
    return field_link(field_link(ones125, 125, ones125), 2, a);
}

/* a^(p - 2), which is zero for zero. */
GC_DEVICE field field_invert(field a)
{
    return field_link(field_power_p58(a), 3, field_link(a, 1, a));
}

/* Ignores bit 255, and takes values from p up as their remainders. */
GC_DEVICE field field_decode(words256 encoded)
{
    field n;
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++) {
        int word = FIELD_POSITION(i) / 32;
        gc_u64 pair = encoded.word[word] | (gc_u64)encoded.word[(word + 1) % 8] << 32;
        n.limb[i] = (gc_u32)(pair >> FIELD_POSITION(i) % 32) & FIELD_MASK(i);
    }
    return n;
}

/* The remainder below p. */
GC_OUTLINED words256 field_encode(field n)
{
    n = field_carry(n);

    /* n is now below 2p, and reaches p exactly if n + 19 reaches 2^255. */
    gc_u32 carry = 19;
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++)
        carry = (carry + n.limb[i]) >> FIELD_BITS(i);

    words256 encoded = {{0}};
    carry *= 19;
    GC_UNROLL
    for (int i = 0; i < FIELD_LIMBS; i++) {
        carry += n.limb[i];
        int word = FIELD_POSITION(i) / 32;
        gc_u64 pair = (gc_u64)(carry & FIELD_MASK(i)) << FIELD_POSITION(i) % 32;
        encoded.word[word] |= (gc_u32)pair;
        encoded.word[(word + 1) % 8] |= (gc_u32)(pair >> 32);
        carry >>= FIELD_BITS(i);
    }
    return encoded;
}

/* All ones if it is, or else zero. */
GC_DEVICE gc_u32 field_is_zero(field n)
{
    words256 zero = {{0}};
    return words_equal(field_encode(n), zero);
}

#endif
