/*
 * Camellia's S-boxes on byte slices, by way of inversion in AES's field:
 *
 *     s1(x) = OUT_OF_FIELD * inverse(INTO_FIELD * (x ^ 0xc5)) ^ 0x6e
 *
 * The constants are those of Camellia's own definition. Many pairs of matrices fit; this is the
 * first that a search finds if it picks INTO_FIELD's columns in turn, and backs up whenever no
 * linear map could take the inverses so far to s1. s2 and s3 turn the result, and s4 the argument.
 *
 * A box comes in two halves, so that a round can start all eight before it needs any result.
 */
#ifndef GC_CAMELLIA_SBOX_H
#define GC_CAMELLIA_SBOX_H

#include "kernels/cpu/bytes.h"

#define INTO_FIELD 0xff38108aa65cc0bcu
#define INTO_CONSTANT 0x08 /* INTO_FIELD * 0xc5 */
#define OUT_OF_FIELD 0xeb36241e33d3b1b7u
#define OUT_CONSTANT 0x6e

enum sbox { S1, S2, S3, S4 };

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

#define S2_CONSTANT 0xdc /* OUT_CONSTANT, turned */
#define S3_CONSTANT 0x37

#if GC_VECTOR_SIZE == 64 /* GFNI does each half in one instruction */

GC_DEVICE gc_bytes begin_sbox(gc_bytes x, enum sbox box, bool from_right)
{
    (void)from_right;
    return GC_GFNI(gf2p8affine_epi64_epi8, x, map_into_field(box), INTO_CONSTANT);
}

GC_DEVICE gc_bytes finish_sbox(gc_bytes x, enum sbox box, bool from_right)
{
    (void)from_right;
    if (box == S2)
        return GC_GFNI(gf2p8affineinv_epi64_epi8, x, map_out_of_field(box), S2_CONSTANT);
    if (box == S3)
        return GC_GFNI(gf2p8affineinv_epi64_epi8, x, map_out_of_field(box), S3_CONSTANT);
    return GC_GFNI(gf2p8affineinv_epi64_epi8, x, map_out_of_field(box), OUT_CONSTANT);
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
GC_DEVICE gc_bytes begin_sbox(gc_bytes x, enum sbox box, bool from_right)
{
    const gc_bytes low = GC_NIBBLES, high = low << 4, zero = {0};
    x = gc_pick(before_aes(low, box, from_right), x & 15) ^
        gc_pick(before_aes(high, box, from_right) ^ before_aes(zero, box, from_right), x >> 4);
    return aes_last_round(x, from_right);
}

GC_DEVICE gc_bytes finish_sbox(gc_bytes x, enum sbox box, bool from_right)
{
    const gc_bytes low = GC_NIBBLES, high = low << 4, zero = {0};
    return gc_pick(after_aes(low, box, from_right), x & 15) ^
           gc_pick(after_aes(high, box, from_right) ^ after_aes(zero, box, from_right), x >> 4);
}

#endif

#endif
