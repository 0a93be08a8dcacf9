/*
 * Byte slicing on AVX2 and AVX-512: a gc_bytes holds the same byte of GC_VECTOR_SIZE blocks.
 *
 * A linear map of a byte's bits is a gc_u64 in the form that GFNI takes: byte 7 - i is row i.
 */
#ifndef GC_BYTES_H
#define GC_BYTES_H

#include <immintrin.h>

#include "kernels/cpu/vectors.h"

typedef uint8_t gc_bytes __attribute__((vector_size(GC_VECTOR_SIZE)));
typedef gc_u64 gc_matrices __attribute__((vector_size(GC_VECTOR_SIZE)));

/* GC_ROWS repeats 16 bytes across a vector, and GC_X86 names an instruction of two vectors. */
#if GC_VECTOR_SIZE == 64
#define GC_ROWS(...) ((gc_bytes){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__})
#define GC_X86(name, a, b) ((gc_bytes)_mm512_##name((__m512i)(a), (__m512i)(b)))
#define GC_GFNI(name, x, matrix, constant) \
    ((gc_bytes)_mm512_##name((__m512i)(x), (__m512i)((gc_matrices){0} + (matrix)), constant))
#else
#define GC_ROWS(...) ((gc_bytes){__VA_ARGS__, __VA_ARGS__})
#define GC_X86(name, a, b) ((gc_bytes)_mm256_##name((__m256i)(a), (__m256i)(b)))
#endif

#define GC_NIBBLES GC_ROWS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

/* Each byte of `index`, which is below 16, picks a byte from its row of `table`. */
GC_DEVICE gc_bytes gc_pick(gc_bytes table, gc_bytes index)
{
    return GC_X86(shuffle_epi8, table, index);
}

/* Like gc_zip_words(), for the bytes of up to 16 vectors. */
GC_DEVICE void gc_zip_bytes(gc_bytes *x, int count)
{
    gc_bytes old[16];
    GC_UNROLL
    for (int i = 0; i < count; i++)
        old[i] = x[i];
    GC_UNROLL
    for (int i = 0; i < count / 2; i++) {
        x[2 * i] = GC_X86(unpacklo_epi8, old[i], old[i + count / 2]);
        x[2 * i + 1] = GC_X86(unpackhi_epi8, old[i], old[i + count / 2]);
    }
}

/* A linear map, bit by bit, for making tables from constants, which the compiler works out. */
GC_DEVICE gc_bytes gc_linear_map(gc_u64 matrix, gc_bytes x)
{
    gc_bytes image = {0};
    GC_UNROLL
    for (int bit = 0; bit < 8; bit++) {
        uint8_t column = (uint8_t)((matrix >> bit & 0x0101010101010101) * 0x8040201008040201 >> 56);
        image ^= -(x >> bit & 1) & column;
    }
    return image;
}

#endif
