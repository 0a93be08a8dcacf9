/*
 * The AES S-box as a circuit, less its constant 0x63. Word i holds bit i of 32 bytes.
 *
 * It inverts in a tower of fields, as Satoh et al. (2001) and Canright (2005) do: 1/x is x^16
 * divided by the norm x^17, which lies in GF(16). A search chose the bases, and simulated annealing
 * then rewired the gates, so single lines have no meaning of their own. There are 59, each of them
 * one instruction on an NVIDIA GPU.
 */

#include "kernels/ciphers/dialect.h"

GC_GATE(xor_xor, a ^ b ^ c)
GC_GATE(xor_and, a ^ (b & c))
GC_GATE(xor_or, a ^ (b | c))
GC_GATE(xor_andn, a ^ (b & ~c))
GC_GATE(and_xor, (b ^ c) & a)
GC_GATE(or_xor, a | (b ^ c))
GC_GATE(andn_xor, a & ~(b ^ c))
GC_GATE(or_xor_and, (a ^ b) | (a & c))
GC_GATE(choose, c ^ (a & (b ^ c)))

GC_DEVICE void aes_sbox(gc_word x[8])
{
    /* Linear forms of x: its two halves in the tower, and their sums. */
    gc_word f0 = xor_xor(x[5], x[1], x[2]);
    gc_word f1 = xor_xor(x[0], x[4], x[1]);
    gc_word f2 = xor_xor(x[6], f0, f1);
    gc_word f3 = xor_xor(x[2], f1, x[7]);
    gc_word f4 = xor_xor(f2, x[3], x[7]);
    gc_word f5 = xor_xor(x[0], f4, x[1]);
    gc_word f6 = xor_xor(f3, x[7], f4);
    gc_word f7 = xor_xor(x[4], x[5], f6);
    gc_word f8 = x[6] ^ f5;
    gc_word f9 = xor_xor(f7, f6, f4);

    /* The norm. */
    gc_word n0 = or_xor(x[7], f2, f1);
    gc_word n1 = choose(f5, f7, f4);
    gc_word n2 = xor_andn(x[3], f1, f7);
    gc_word n3 = andn_xor(f6, f8, f2);
    gc_word n4 = xor_and(n1, x[4], f4);
    gc_word n5 = xor_or(n0, f0, f9);
    gc_word n6 = xor_or(n4, f2, x[3]);
    gc_word n7 = xor_andn(n4, x[6], f9);
    gc_word n8 = xor_or(n6, f8, f3);
    gc_word n9 = xor_xor(n6, x[5], n3);
    gc_word n10 = xor_or(n7, f0, x[7]);
    gc_word n11 = xor_xor(n1, n8, n2);

    /* Linear forms of its inverse. */
    gc_word i0 = or_xor_and(n11, n10, n9);
    gc_word i1 = xor_xor(i0, n5, n8);
    gc_word i2 = xor_and(n10, i1, n11);
    gc_word i3 = xor_and(n9, i2, n11);
    gc_word i4 = xor_andn(n11, i3, i2);
    gc_word i5 = xor_and(i2, i1, i3);
    gc_word i6 = xor_andn(i1, i5, i4);
    gc_word i7 = i4 ^ i3;
    gc_word i8 = i6 ^ i3;
    gc_word i9 = i5 ^ i7;

    /* Their products with the forms of x, summed as the S-box's linear map asks. */
    gc_word p0 = and_xor(i3, f2, f1);
    gc_word p1 = xor_and(p0, i4, f0);
    gc_word p2 = and_xor(i4, f9, x[7]);
    gc_word p3 = and_xor(f6, i5, i6);
    gc_word p4 = xor_and(p0, f8, i9);
    gc_word p5 = and_xor(i8, x[0], f0);
    gc_word p6 = and_xor(i9, f9, x[5]);
    gc_word p7 = xor_and(p4, f5, i7);
    gc_word p8 = xor_and(p5, f4, i9);
    gc_word p9 = xor_and(p6, f5, i8);
    gc_word p10 = xor_and(p7, f8, i6);
    gc_word p11 = xor_and(p8, i5, f3);
    gc_word p12 = xor_and(p8, x[7], i7);
    gc_word p13 = p1 ^ p9;
    gc_word p14 = xor_and(p10, i5, f2);
    gc_word p15 = xor_and(p11, x[3], i6);
    gc_word p16 = xor_and(p12, f9, i3);
    gc_word p17 = xor_and(p14, i9, f7);
    gc_word p18 = xor_and(p15, i6, f2);
    gc_word p19 = xor_and(p16, i8, f1);
    gc_word p20 = xor_xor(p9, p15, p7);
    gc_word p21 = xor_and(p17, f4, i8);
    gc_word p22 = p18 ^ p14;
    gc_word p23 = xor_and(p19, x[6], i5);
    gc_word p24 = xor_xor(p21, p11, p3);
    gc_word p25 = xor_xor(p21, p12, p2);
    gc_word p26 = xor_xor(p4, p22, p23);

    x[0] = p24;
    x[1] = p18;
    x[2] = p16;
    x[3] = p13;
    x[4] = p25;
    x[5] = p22;
    x[6] = p26;
    x[7] = p20;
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
