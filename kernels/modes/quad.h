/* Sixteen bytes, which a GPU loads and stores with one access. */
#ifndef GC_QUAD_H
#define GC_QUAD_H

#include "kernels/ciphers/dialect.h"

typedef struct __attribute__((aligned(16))) {
    gc_u32 word[4];
} quad;

GC_DEVICE quad quad_xor(quad a, quad b)
{
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        a.word[i] ^= b.word[i];
    return a;
}

/* Zeros what lies past byte `size` of a text, in its quad number `at`. */
GC_DEVICE quad quad_trim(quad data, gc_u32 at, gc_u32 size)
{
    if (16 * at + 16 > size) {
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++) {
            gc_u32 start = 16 * at + 4 * i, kept = size > start ? size - start : 0;
            if (kept < 4)
                data.word[i] &= (1u << 8 * kept) - 1;
        }
    }
    return data;
}

#endif
