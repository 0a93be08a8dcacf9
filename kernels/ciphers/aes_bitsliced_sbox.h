/*
 * The AES S-box as a circuit, less its constant 0x63. Word i holds bit i of 32 bytes.
 *
 * It inverts in a tower of fields, as Satoh et al. (2001) and Canright (2005) do: 1/x is x^16
 * divided by the norm x^17, which lies in GF(16). The bases came from a search, and the gates from
 * rewiring at random, keeping what was no longer. Each line has at most three inputs, and so is one
 * instruction on an NVIDIA GPU or with AVX-512.
 */

#include "kernels/ciphers/dialect.h"

GC_GATE(xor_xor, a ^ b ^ c)
GC_GATE(xor_and, a ^ (b & c))
GC_GATE(xor_or, a ^ (b | c))
GC_GATE(xor_andn, a ^ (b & ~c))
GC_GATE(and_xor, (b ^ c) & a)
GC_GATE(choose, c ^ (a & (b ^ c)))
GC_GATE(xor_andn_xor, a ^ (b & ~(a ^ c)))

GC_DEVICE void aes_sbox(gc_word x[8])
{
    gc_word f0 = xor_xor(x[1], x[2], x[5]);
    gc_word f1 = x[4] ^ x[5];
    gc_word f2 = x[6] ^ f0;
    gc_word f3 = x[7] ^ f1;
    gc_word f4 = xor_xor(x[3], f2, x[2]);
    gc_word f5 = f4 ^ f1;
    gc_word f6 = xor_xor(f4, x[1], f3);
    gc_word f7 = xor_xor(x[0], x[3], f5);
    gc_word f8 = f2 ^ f7;
    gc_word f9 = xor_xor(f0, x[2], f8);
    gc_word f10 = f9 ^ f5;
    gc_word f11 = f9 ^ f3;
    gc_word f12 = xor_xor(f11, x[1], x[3]);

    gc_word n0 = f9 & f7;
    gc_word n1 = and_xor(x[6], f4, f11);
    gc_word n2 = xor_and(x[3], f6, f11);
    gc_word n3 = xor_and(n1, x[7], f0);
    gc_word n4 = xor_or(f8, f12, f4);
    gc_word n5 = xor_and(n1, f10, f2);
    gc_word n6 = xor_andn(n3, f5, f12);
    gc_word n7 = xor_xor(n2, n0, n3);
    gc_word n8 = xor_or(n4, f10, f6);
    gc_word n9 = xor_andn(n4, f8, f1);
    gc_word n10 = xor_or(n6, f8, f4);
    gc_word n11 = xor_or(n8, f5, x[6]);
    gc_word n12 = n5 ^ n9;

    gc_word i0 = xor_and(n10, n7, n12);

    gc_word p0 = xor_xor(f0, n11, i0);
    gc_word p1 = xor_andn(p0, f3, f7);
    gc_word p2 = xor_andn(n7, n10, p1);
    gc_word p3 = choose(i0, n12, p1);
    gc_word p4 = xor_andn(n10, n12, p2);
    gc_word p5 = n7 ^ p3;
    gc_word p6 = xor_andn_xor(n12, p4, p2);
    gc_word p7 = xor_and(p1, p6, p5);

    gc_word y0 = p6 ^ p5;
    gc_word y1 = p4 ^ p7;
    gc_word y2 = p7 ^ y0;
    gc_word y3 = y1 ^ p5;
    gc_word y4 = f4 & y1;
    gc_word y5 = and_xor(y2, f7, f6);
    gc_word y6 = y3 ^ y2;
    gc_word y7 = and_xor(y3, f8, f12);
    gc_word y8 = xor_and(y4, f5, y3);
    gc_word y9 = xor_and(y4, f1, p5);
    gc_word y10 = xor_and(y5, f6, y0);
    gc_word y11 = and_xor(y6, f11, f4);
    gc_word y12 = xor_and(y7, f12, y1);
    gc_word y13 = xor_and(y8, f3, p7);
    gc_word y14 = xor_and(y7, f8, p5);
    gc_word y15 = xor_and(y11, f10, p6);
    gc_word y16 = xor_and(y11, x[7], p4);
    gc_word y17 = xor_and(y13, f11, y2);
    gc_word y18 = y10 ^ y14;
    gc_word y19 = xor_and(y13, f9, y0);
    gc_word y20 = xor_xor(y8, y16, y9);
    gc_word y21 = xor_xor(y12, y18, y5);
    gc_word y22 = xor_and(y20, f0, y6);
    gc_word y23 = xor_and(y21, f7, p7);
    gc_word y24 = y22 ^ y10;
    gc_word y25 = xor_and(y24, x[6], p6);
    gc_word y26 = xor_and(y24, f2, p4);
    gc_word y27 = y12 ^ y25;
    gc_word y28 = xor_xor(y15, y27, y9);
    gc_word y29 = xor_xor(y27, y16, y19);
    gc_word y30 = xor_xor(y18, y27, y17);

    x[0] = y28;
    x[1] = y20;
    x[2] = y17;
    x[3] = y23;
    x[4] = y29;
    x[5] = y27;
    x[6] = y30;
    x[7] = y26;
}

/* Undoes the linear map that follows inversion in the S-box. */
GC_DEVICE void aes_unmap(gc_word x[8])
{
    gc_word old[8] = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        x[i] = old[(i + 2) % 8] ^ old[(i + 5) % 8] ^ old[(i + 7) % 8];
}

/* Inversion is its own inverse, so one circuit serves both ways. */
GC_DEVICE void aes_inverse_sbox(gc_word x[8])
{
    aes_unmap(x);
    aes_sbox(x);
    aes_unmap(x);
}
