/*
 * The group of Ed25519, in extended coordinates (Hisil, Wong, Carter and Dawson, 2008). The
 * formulas are complete: they hold for every pair of points, those of small order included.
 */
#ifndef GC_EDWARDS25519_H
#define GC_EDWARDS25519_H

#include "kernels/pubkey/edwards25519_constants.h"
#include "kernels/pubkey/scalar25519.h"

#define WINDOW_BITS 4
#define WINDOW_MIDDLE (1 << (WINDOW_BITS - 1))

/* (x / z, y / z), with t = x y / z. Each has weight 1. */
typedef struct {
    field x, y, z, t;
} edwards_point;

/* A point made ready for adding: y + x, y - x and 2 d t. Its z goes apart, since it is often 1. */
typedef struct {
    field sum, difference, t2d;
} edwards_addend;

GC_DEVICE edwards_point edwards_identity(void)
{
    edwards_point p = {field_small(0), field_small(1), field_small(1), field_small(0)};
    return p;
}

/* The end of both formulas of RFC 8032, section 5.1.4. Only an addition needs t. */
GC_DEVICE edwards_point edwards_finish(field e, field f, field g, field h, bool with_t)
{
    edwards_point p = {field_multiply(f, e), field_multiply(g, h), field_multiply(f, g),
                       field_small(0)};
    if (with_t)
        p.t = field_multiply(e, h);
    return p;
}

GC_DEVICE edwards_point edwards_double(edwards_point p, bool with_t)
{
    field a = field_square(p.x), b = field_square(p.y), zz = field_square(p.z);
    field h = field_add(a, b), g = field_subtract(a, b);
    field e = field_carry(field_subtract(h, field_square(field_add(p.x, p.y))));
    return edwards_finish(e, field_add(field_add(zz, zz), g), g, h, with_t);
}

/* `zz` is the product of the two points' z. */
GC_DEVICE edwards_point edwards_add(edwards_point p, edwards_addend q, field zz, bool with_t)
{
    field a = field_multiply(field_subtract(p.y, p.x), q.difference);
    field b = field_multiply(field_add(p.y, p.x), q.sum);
    field c = field_multiply(p.t, q.t2d), d = field_add(zz, zz);
    return edwards_finish(field_subtract(b, a), field_subtract(d, c), field_add(d, c),
                          field_add(b, a), with_t);
}

GC_DEVICE edwards_addend edwards_prepare(edwards_point p)
{
    field d = field_decode(edwards_d);
    edwards_addend q = {field_add(p.y, p.x), field_subtract(p.y, p.x),
                        field_multiply(p.t, field_add(d, d))};
    return q;
}

/* `mask` is all ones for -q, or zero for q. */
GC_DEVICE edwards_addend edwards_negate_if(gc_u32 mask, edwards_addend q)
{
    edwards_addend signed_q = {field_select(mask, q.difference, q.sum),
                               field_select(mask, q.sum, q.difference),
                               field_select(mask, field_negate(q.t2d), q.t2d)};
    return signed_q;
}

GC_DEVICE words256 edwards_encode(edwards_point p)
{
    field inverse = field_invert(p.z);
    words256 encoded = field_encode(field_multiply(p.y, inverse));
    encoded.word[7] |= field_encode(field_multiply(p.x, inverse)).word[0] << 31;
    return encoded;
}

/*
 * RFC 8032, section 5.1.3, but as lenient as OpenSSL: y may be p or more, and x = 0 may have either
 * sign. Returns whether there is such a point.
 */
GC_DEVICE bool edwards_decode(edwards_point *p, words256 encoded)
{
    field one = field_small(1), y = field_decode(encoded), yy = field_square(y);
    field u = field_carry(field_subtract(yy, one));
    field v = field_add(field_multiply(yy, field_decode(edwards_d)), one);

    /* x = u (u v)^((p - 5) / 8) has v x^2 = u or -u, if u / v has a root at all. */
    field x = field_multiply(u, field_power_p58(field_multiply(u, v)));
    field vxx = field_link(x, 1, v);
    gc_u32 is_root = field_is_zero(field_subtract(vxx, u));
    gc_u32 is_root_of_negative = field_is_zero(field_add(vxx, u));
    x = field_select(is_root, x, field_multiply(x, field_decode(edwards_root_of_minus_one)));

    gc_u32 wrong_sign = (field_encode(x).word[0] & 1) ^ encoded.word[7] >> 31;
    p->x = field_select(0 - wrong_sign, field_carry(field_negate(x)), x);
    p->y = y;
    p->z = one;
    p->t = field_multiply(p->x, y);
    return (is_root | is_root_of_negative) != 0;
}

/*
 * Multiples of the base point come from a signed comb (Hamburg, "Fast and compact elliptic-curve
 * cryptography", 2012, section 3.3). This recodes a scalar, so that each bit stands for +1 or -1.
 */
GC_DEVICE words256 comb_recode(words256 scalar)
{
    return scalar_add(scalar_montgomery(scalar, comb_half), comb_offset);
}

/* What the comb adds next, from the top down. It reads every entry, and keeps one by a mask. */
GC_DEVICE edwards_addend comb_next(words256 *recoded)
{
    gc_u32 teeth = 0;
    GC_UNROLL
    for (int tooth = 0; tooth < COMB_TEETH; tooth++) {
        int bit = (tooth + 1) * COMB_SPACING - 1;
        teeth |= (recoded->word[bit / 32] >> bit % 32 & 1) << tooth;
    }
    words_shift_out(recoded);
    gc_u32 negative = teeth / COMB_ENTRIES - 1, wanted = (teeth ^ negative) % COMB_ENTRIES;

    words256 sum = {{0}}, difference = {{0}}, t2d = {{0}};
    GC_ROLLED
    for (gc_u32 entry = 0; entry < COMB_ENTRIES; entry++) {
        gc_u32 mask = 0 - (((entry ^ wanted) - 1) >> 31);
        sum = words_select(mask, edwards_comb[entry][0], sum);
        difference = words_select(mask, edwards_comb[entry][1], difference);
        t2d = words_select(mask, edwards_comb[entry][2], t2d);
    }
    edwards_addend q = {field_decode(sum), field_decode(difference), field_decode(t2d)};
    return edwards_negate_if(negative, q);
}

/* [scalar]B. No branch or address depends on the scalar. */
GC_OUTLINED edwards_point edwards_multiply_base(words256 scalar)
{
    words256 recoded = comb_recode(scalar);
    edwards_point p = edwards_identity();

    GC_ROLLED
    for (int position = COMB_SPACING - 1; position >= 0; position--) {
        p = edwards_double(p, true);
        p = edwards_add(p, comb_next(&recoded), p.z, position == 0);
    }
    return p;
}

/*
 * [s]B - [k]A, for public values only: `k`, which is below L, indexes a table. The windows are
 * fixed, so that a GPU's threads stay in step. `a` has z = 1.
 */
GC_DEVICE edwards_point edwards_combine(words256 s, words256 k, edwards_point a)
{
    edwards_addend multiples[WINDOW_MIDDLE + 1], once = edwards_prepare(a);
    field multiples_z[WINDOW_MIDDLE + 1];
    edwards_point p = edwards_identity();

    GC_ROLLED
    for (int i = 0; i <= WINDOW_MIDDLE; i++) {
        multiples[i] = edwards_prepare(p);
        multiples_z[i] = p.z;
        if (i < WINDOW_MIDDLE)
            p = edwards_add(p, once, p.z, true);
    }

    /* With 8 added to each window, a window less 8 is a digit from -8 to 7. */
    words256 eights, recoded = comb_recode(s);
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        eights.word[i] = 0x88888888;
    k = words_add(k, eights);

    p = edwards_identity();
    GC_ROLLED
    for (int bit = 256 - WINDOW_BITS; bit >= 0; bit--) {
        bool has_window = bit % WINDOW_BITS == 0, has_comb = bit < COMB_SPACING;
        p = edwards_double(p, has_window || has_comb);
        if (has_window) {
            int digit = (int)(k.word[bit / 32] >> bit % 32 & 15) - WINDOW_MIDDLE;
            int size = digit < 0 ? -digit : digit;
            p = edwards_add(p, edwards_negate_if(digit < 0 ? 0 : ~0u, multiples[size]),
                            field_multiply(p.z, multiples_z[size]), has_comb);
        }
        if (has_comb)
            p = edwards_add(p, comb_next(&recoded), p.z, false);
    }
    return p;
}

#endif
