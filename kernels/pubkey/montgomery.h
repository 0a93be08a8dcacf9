/*
 * Long numbers that a team shares, and Montgomery's products of them. Each member has LIMBS limbs
 * of 29 bits, the lowest rank the lowest. The spare bits let a product be a plain run of wide
 * multiply-adds, with no carry flag. No branch or address depends on a number.
 *
 * R is at least 2^20 times a modulus, so a product is below twice the modulus, and needs no final
 * subtraction (Walter, 1999), as long as its factors multiply to less than R times the modulus.
 */
#ifndef GC_MONTGOMERY_H
#define GC_MONTGOMERY_H

#include "kernels/pubkey/rsa_columns.h"
#include "kernels/pubkey/team.h"

#define LIMB_BITS GC_RSA_LIMB_BITS
#define LIMB_MASK ((1u << LIMB_BITS) - 1)
#define EACH_LIMB(i) TEAM_UNROLL for (gc_u32 i = 0; (i) < LIMBS; (i)++)

/* Below R. Unless the number is settled, a member's lowest limb may exceed 29 bits by a few units.
 */
typedef struct {
    gc_u32 limb[LIMBS][TEAM_HELD];
} number;

/* A sum of products. Each limb has room for 64 of them, and gathers 2 LIMBS on its way down. */
typedef struct {
    gc_u64 limb[LIMBS][TEAM_HELD];
} accumulator;

typedef struct {
    number value;
    gc_u32 minus_inverse; /* -1 / value, modulo 2^32 */
} modulus;

/* All ones if it is, or else zero. */
GC_DEVICE gc_u32 word_is_zero(gc_u32 word)
{
    return gc_opaque((gc_u32)(((gc_u64)word - 1) >> 32));
}

/* NVIDIA's compiler would widen a factor ahead of its loop, and then multiply 64 bits by 64. */
GC_DEVICE gc_u32 word_keep_narrow(gc_u32 word)
{
#if defined(__CUDACC__) || defined(GC_NVIDIA_OPENCL)
    __asm__ __volatile__("" : "+r"(word));
#endif
    return word;
}

GC_DEVICE number number_small(gc_u32 value)
{
    number n = {{{0}}};
    EACH_MEMBER (m)
        n.limb[0][m] = TEAM_RANK(m) == 0 ? value : 0;
    return n;
}

/* Of big-endian bytes: their remainder by R if `part` is 0, and their quotient if it is 1. */
GC_OUTLINED number number_load(GC_GLOBAL const unsigned char *bytes, gc_u32 size, gc_u32 part)
{
    number n;
    EACH_LIMB (i) {
        EACH_MEMBER (m) {
            gc_u32 bit = ((part * TEAM_SIZE + TEAM_RANK(m)) * LIMBS + i) * LIMB_BITS;
            gc_u64 five = 0;
            GC_ROLLED
            for (gc_u32 place = bit / 8 + 5; place > bit / 8; place--)
                five = five << 8 | (place <= size ? bytes[size - place] : 0);
            n.limb[i][m] = (gc_u32)(five >> bit % 8) & LIMB_MASK;
        }
    }
    return n;
}

/* Writes the parts of a number, from the lowest, as big-endian bytes. */
typedef struct {
    GC_GLOBAL unsigned char *bytes;
    gc_u32 left, mask; /* the bytes still to write, and what to keep of each */
    gc_u32 waiting_bits;
    gc_u64 waiting;
} number_writer;

/* `n` is settled. Bytes straddle the members, so the lowest member writes them all. */
GC_OUTLINED number_writer number_write(number_writer to, number n)
{
    GC_ROLLED
    for (gc_u32 rank = 0; rank < TEAM_SIZE; rank++) {
        EACH_LIMB (i) {
            to.waiting |= (gc_u64)team_read(n.limb[i], rank) << to.waiting_bits;
            GC_ROLLED
            for (to.waiting_bits += LIMB_BITS; to.waiting_bits >= 8; to.waiting_bits -= 8) {
                if (to.left > 0 && TEAM_RANK(0) == 0)
                    to.bytes[--to.left] = (unsigned char)(to.waiting & to.mask);
                to.waiting >>= 8;
            }
        }
    }
    return to;
}

/* Whether settled numbers are equal: all ones, or zero. */
GC_DEVICE gc_u32 number_equal(number a, number b)
{
    gc_u32 differences[TEAM_HELD] = {0}, all = 0;
    EACH_LIMB (i)
        EACH_MEMBER (m)
            differences[m] |= a.limb[i][m] ^ b.limb[i][m];
    for (gc_u32 rank = 0; rank < TEAM_SIZE; rank++)
        all |= team_read(differences, rank);
    return word_is_zero(all);
}

GC_DEVICE accumulator accumulator_of(number n)
{
    accumulator sum;
    EACH_LIMB (i)
        EACH_MEMBER (m)
            sum.limb[i][m] = n.limb[i][m];
    return sum;
}

GC_DEVICE void accumulator_add(accumulator *sum, const number *n, gc_u32 factor)
{
    EACH_LIMB (i)
        EACH_MEMBER (m)
            sum->limb[i][m] += (gc_u64)word_keep_narrow(n->limb[i][m]) * factor;
}

/*
 * Divides by 2^29, of which the sum must be a multiple. A member hands down only 29 bits of its
 * lowest limb, and carries the rest into its own next one, so that no limb gathers for long.
 */
GC_DEVICE void accumulator_shift(accumulator *sum)
{
    gc_u32 lowest[TEAM_HELD];
    EACH_MEMBER (m) {
        lowest[m] = (gc_u32)sum->limb[0][m] & LIMB_MASK;
        sum->limb[1][m] += sum->limb[0][m] >> LIMB_BITS;
    }
    EACH_LIMB (i)
        EACH_MEMBER (m)
            sum->limb[i][m] =
                i + 1 < LIMBS ? sum->limb[i + 1][m] : team_read_above(lowest, TEAM_RANK(m));
}

/* The sum is below R. Its members' top limbs have gathered no product, so few units leave them. */
GC_DEVICE number accumulator_carry(const accumulator *sum)
{
    number n;
    gc_u64 carries[TEAM_HELD] = {0};
    gc_u32 leaving[TEAM_HELD];

    EACH_LIMB (i) {
        EACH_MEMBER (m) {
            carries[m] += sum->limb[i][m];
            n.limb[i][m] = (gc_u32)carries[m] & LIMB_MASK;
            carries[m] >>= LIMB_BITS;
        }
    }
    EACH_MEMBER (m)
        leaving[m] = (gc_u32)carries[m];
    EACH_MEMBER (m)
        n.limb[0][m] += team_read_below(leaving, TEAM_RANK(m));
    return n;
}

GC_DEVICE number number_add(number a, number b)
{
    accumulator sum = accumulator_of(a);
    accumulator_add(&sum, &b, 1);
    return accumulator_carry(&sum);
}

/* Leaves every limb within 29 bits. At worst a carry runs through all the members, one a round. */
GC_OUTLINED number number_settle(number n)
{
    GC_ROLLED
    for (gc_u32 round = 0; round < TEAM_SIZE; round++)
        n = number_add(n, number_small(0));
    return n;
}

typedef struct {
    number low, high; /* low + R high */
} wide_number;

/* a b + c, settled. */
GC_OUTLINED wide_number number_multiply_add(number a, number b, number c)
{
    accumulator sum = accumulator_of(c);
    wide_number product = {c, c};

    GC_ROLLED
    for (gc_u32 rank = 0; rank < TEAM_SIZE; rank++) {
        EACH_LIMB (i) {
            gc_u32 lowest[TEAM_HELD];
            accumulator_add(&sum, &a, team_read(b.limb[i], rank));
            EACH_MEMBER (m)
                lowest[m] = (gc_u32)sum.limb[0][m] & LIMB_MASK;
            gc_u32 finished = team_read(lowest, 0);
            EACH_MEMBER (m) {
                product.low.limb[i][m] = TEAM_RANK(m) == rank ? finished : product.low.limb[i][m];
                sum.limb[0][m] -= TEAM_RANK(m) == 0 ? finished : 0;
            }
            accumulator_shift(&sum);
        }
    }
    product.high = number_settle(accumulator_carry(&sum));
    return product;
}

/* Newton's method doubles the bits that are right, and an odd number is its own inverse to 3. */
GC_DEVICE modulus modulus_load(GC_GLOBAL const struct gc_rsa_modulus *from)
{
    modulus n = {number_load(from->value, GC_RSA_MAX_SIZE, 0), 0};
    gc_u32 lowest = team_read(n.value.limb[0], 0), inverse = lowest;

    for (int bits = 3; bits < LIMB_BITS; bits *= 2)
        inverse *= 2 - lowest * inverse;
    n.minus_inverse = 0 - inverse;
    return n;
}

/* a b / R. Nearly all of RSA's time goes here. */
GC_OUTLINED number montgomery_multiply(number a, number b, modulus n)
{
    accumulator sum = {{{0}}};

    GC_ROLLED
    for (gc_u32 rank = 0; rank < TEAM_SIZE; rank++) {
        EACH_LIMB (i) {
            gc_u32 factors[TEAM_HELD];
            accumulator_add(&sum, &a, team_read(b.limb[i], rank));
            EACH_MEMBER (m)
                factors[m] = (gc_u32)sum.limb[0][m] * n.minus_inverse & LIMB_MASK;
            accumulator_add(&sum, &n.value, team_read(factors, 0));
            accumulator_shift(&sum);
        }
    }
    return accumulator_carry(&sum);
}

/* a / R, settled and below the modulus. The product can reach the modulus, but cannot pass it. */
GC_OUTLINED number montgomery_leave(number a, modulus n)
{
    a = number_settle(montgomery_multiply(a, number_small(1), n));
    gc_u32 is_modulus = number_equal(a, n.value);
    EACH_LIMB (i)
        EACH_MEMBER (m)
            a.limb[i][m] &= ~is_modulus;
    return a;
}

#endif
