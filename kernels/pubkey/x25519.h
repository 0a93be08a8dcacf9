/* X25519 (RFC 7748, section 5). No branch or address depends on the scalar or the point. */
#ifndef GC_X25519_H
#define GC_X25519_H

#include "kernels/pubkey/field25519.h"

#define X25519_A24 121665

/*
 * The product is zero if the point has low order. The ladder's sum is the same whichever of its two
 * points comes first, so where the RFC swaps them, this only selects the one to double.
 */
GC_DEVICE words256 x25519(words256 scalar, words256 point)
{
    field x1 = field_decode(point);
    field x2 = field_small(1), z2 = field_small(0), x3 = x1, z3 = field_small(1);
    gc_u32 previous = 0;

    scalar = words_clamp(scalar);
    words_shift_out(&scalar);
    GC_ROLLED
    for (int i = 0; i < 255; i++) {
        gc_u32 bit = words_shift_out(&scalar), swap = 0 - (bit ^ previous);
        previous = bit;

        field a = field_add(x2, z2), b = field_subtract(x2, z2);
        field c = field_add(x3, z3), d = field_subtract(x3, z3);
        field da = field_multiply(d, a), cb = field_multiply(c, b);
        field aa = field_square(field_select(swap, c, a));
        field bb = field_square(field_select(swap, d, b));
        field e = field_subtract(aa, bb);

        x2 = field_multiply(aa, bb);
        z2 = field_multiply(e, field_add(aa, field_scale(e, X25519_A24)));
        x3 = field_square(field_add(da, cb));
        z3 = field_multiply(field_square(field_subtract(da, cb)), x1);
    }
    return field_encode(field_multiply(x2, field_invert(z2))); /* the last bit was 0: no swap */
}

#endif
