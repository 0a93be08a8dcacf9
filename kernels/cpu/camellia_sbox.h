/*
 * Camellia's S-boxes on byte slices, by way of inversion in AES's field:
 *
 *     s1(x) = OUT_OF_FIELD * inverse(INTO_FIELD * (x ^ 0xc5)) ^ 0x6e
 *
 * The constants are those of Camellia's own definition. Many pairs of matrices fit; this is the
 * first that a search finds if it picks INTO_FIELD's columns in turn, and backs up whenever no
 * linear map could take the inverses so far to s1. s2 and s3 rotate the result, and s4 the
 * argument.
 */
#ifndef GC_CAMELLIA_SBOX_H
#define GC_CAMELLIA_SBOX_H

#include "kernels/cpu/bytes.h"

#define INTO_FIELD 0xff38108aa65cc0bcu
#define INTO_CONSTANT 0x08 /* INTO_FIELD * 0xc5 */
#define OUT_OF_FIELD 0xeb36241e33d3b1b7u
#define OUT_CONSTANT 0x6e

/* Each is the set of bytes of a round's input that go through it. */
enum sbox {
    S1 = 1 << 0 | 1 << 7,
    S2 = 1 << 1 | 1 << 4,
    S3 = 1 << 2 | 1 << 5,
    S4 = 1 << 3 | 1 << 6
};

GC_DEVICE gc_u64 map_into_field(enum sbox box)
{
    gc_u64 turned = (INTO_FIELD >> 1 & 0x7f7f7f7f7f7f7f7f) | (INTO_FIELD << 7 & 0x8080808080808080);
    return box == S4 ? turned : INTO_FIELD;
}

GC_DEVICE gc_u64 map_out_of_field(enum sbox box)
{
    return box == S2   ? OUT_OF_FIELD >> 8 | OUT_OF_FIELD << 56
           : box == S3 ? OUT_OF_FIELD << 8 | OUT_OF_FIELD >> 56
                       : OUT_OF_FIELD;
}

#define S2_CONSTANT 0xdc /* OUT_CONSTANT, rotated */
#define S3_CONSTANT 0x37

#if GC_VECTOR_SIZE == 64 /* GFNI does each half in one instruction */

GC_DEVICE void substitute(gc_bytes t[8], bool from_right)
{
    (void)from_right;
    GC_UNROLL
    for (int i = 0; i < 8; i++) {
        gc_bytes x = GC_GFNI(gf2p8affine_epi64_epi8, t[i], map_into_field(S4 & 1 << i ? S4 : S1),
                             INTO_CONSTANT);
        if (S2 & 1 << i)
            t[i] = GC_GFNI(gf2p8affineinv_epi64_epi8, x, map_out_of_field(S2), S2_CONSTANT);
        else if (S3 & 1 << i)
            t[i] = GC_GFNI(gf2p8affineinv_epi64_epi8, x, map_out_of_field(S3), S3_CONSTANT);
        else
            t[i] = GC_GFNI(gf2p8affineinv_epi64_epi8, x, map_out_of_field(S1), OUT_CONSTANT);
    }
}

GC_DEVICE gc_bytes reorder_right_half(gc_bytes x, bool back)
{
    (void)back;
    return x;
}

#else

/*
 * AES's last round inverts too, but also applies an affine map, which is folded into ours, and
 * ShiftRows, which moves the blocks between lanes. So the right half of the state is kept in the
 * shifted order: encryption's round leads there from the left half, and decryption's leads back.
 */
#define AES_MAP 0xf1e3c78f1f3e7cf8u
#define AES_INVERSE_MAP 0xa44992254a942952u
#define AES_CONSTANT 0x63

GC_DEVICE gc_bytes reorder_right_half(gc_bytes x, bool back)
{
    return gc_pick(x, (back ? GC_NIBBLES * 13 : GC_NIBBLES * 5) & 15);
}

GC_DEVICE gc_bytes aes_last_round(gc_bytes x, bool inverse)
{
#ifdef __VAES__
    gc_bytes key = {0};
    return inverse ? GC_X86(aesdeclast_epi128, x, key) : GC_X86(aesenclast_epi128, x, key);
#else
    __m128i low = _mm256_castsi256_si128((__m256i)x), key = _mm_setzero_si128();
    __m128i high = _mm256_extracti128_si256((__m256i)x, 1);
    low = inverse ? _mm_aesdeclast_si128(low, key) : _mm_aesenclast_si128(low, key);
    high = inverse ? _mm_aesdeclast_si128(high, key) : _mm_aesenclast_si128(high, key);
    return (gc_bytes)_mm256_set_m128i(high, low);
#endif
}

GC_DEVICE gc_bytes before_aes(gc_bytes x, enum sbox box, bool inverse)
{
    x = gc_linear_map(map_into_field(box), x) ^ INTO_CONSTANT;
    return inverse ? gc_linear_map(AES_MAP, x) ^ AES_CONSTANT : x;
}

GC_DEVICE gc_bytes after_aes(gc_bytes x, enum sbox box, bool inverse)
{
    uint8_t constant = box == S2 ? S2_CONSTANT : box == S3 ? S3_CONSTANT : OUT_CONSTANT;
    x = inverse ? x : gc_linear_map(AES_INVERSE_MAP, x ^ AES_CONSTANT);
    return gc_linear_map(map_out_of_field(box), x) ^ constant;
}

/* An affine map is the XOR of two lookups, one for each nibble, with its constant in just one. */
GC_DEVICE void map_bytes(gc_bytes t[8], int set, gc_bytes of_low, gc_bytes of_high)
{
    of_high ^= of_low[0];
    __asm__ volatile("" : "+x"(of_low), "+x"(of_high)); /* or GCC loads them anew for each byte */
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        if (set & 1 << i)
            t[i] = gc_pick(of_low, t[i] & 15) ^ gc_pick(of_high, t[i] >> 4);
}

GC_DEVICE void substitute(gc_bytes t[8], bool from_right)
{
    const gc_bytes low = GC_NIBBLES, high = low << 4;

    map_bytes(t, S1 | S2 | S3, before_aes(low, S1, from_right), before_aes(high, S1, from_right));
    map_bytes(t, S4, before_aes(low, S4, from_right), before_aes(high, S4, from_right));
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        t[i] = aes_last_round(t[i], from_right);
    map_bytes(t, S2, after_aes(low, S2, from_right), after_aes(high, S2, from_right));
    map_bytes(t, S3, after_aes(low, S3, from_right), after_aes(high, S3, from_right));
    map_bytes(t, S1 | S4, after_aes(low, S1, from_right), after_aes(high, S1, from_right));
}

#endif

#endif
