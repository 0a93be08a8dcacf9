/* One register of GC_VECTOR_SIZE bytes, and how blocks are spread over the lanes of several. */
#ifndef GC_VECTORS_H
#define GC_VECTORS_H

#include "kernels/ciphers/dialect.h"

typedef gc_u32 gc_vector __attribute__((vector_size(GC_VECTOR_SIZE)));

typedef gc_u32 gc_unaligned __attribute__((vector_size(GC_VECTOR_SIZE), aligned(1), may_alias));

GC_DEVICE gc_vector gc_load_vector(const uint8_t *in, int index)
{
    return ((const gc_unaligned *)in)[index];
}

GC_DEVICE void gc_store_vector(uint8_t *out, int index, gc_vector x)
{
    ((gc_unaligned *)out)[index] = x;
}

/* Shuffles stay within 16-byte rows, where every instruction set makes them cheap. */
#if GC_VECTOR_SIZE == 16
#define GC_EACH_ROW(list, first) list(first)
#elif GC_VECTOR_SIZE == 32
#define GC_EACH_ROW(list, first) list(first), list((first) + 4)
#else
#define GC_EACH_ROW(list, first) \
    list(first), list((first) + 4), list((first) + 8), list((first) + 12)
#endif

#ifdef __clang__
#define GC_SHUFFLE(a, b, lanes) __builtin_shufflevector(a, b, lanes)
#else
#define GC_SHUFFLE(a, b, lanes) __builtin_shuffle(a, b, (gc_vector){lanes})
#endif

#define GC_ZIPPED(lane) \
    (lane), (lane) + GC_VECTOR_SIZE / 4, (lane) + 1, (lane) + 1 + GC_VECTOR_SIZE / 4

/*
 * A perfect shuffle of the words in each row of 2 or 4 vectors. It rotates the bits of a word's
 * place (vector, then lane) left by one, so a few of them make a transposition.
 */
GC_DEVICE void gc_zip_words(gc_vector *x, int count)
{
    gc_vector old[4];
    GC_UNROLL
    for (int i = 0; i < count; i++)
        old[i] = x[i];
    GC_UNROLL
    for (int i = 0; i < count / 2; i++) {
        x[2 * i] = GC_SHUFFLE(old[i], old[i + count / 2], GC_EACH_ROW(GC_ZIPPED, 0));
        x[2 * i + 1] = GC_SHUFFLE(old[i], old[i + count / 2], GC_EACH_ROW(GC_ZIPPED, 2));
    }
}

/* Loads a block of 2 or 4 words for each lane: x[i] gets word i of all of them. */
GC_DEVICE void gc_load_words(gc_vector *x, const uint8_t *in, int words)
{
    GC_UNROLL
    for (int i = 0; i < words; i++)
        x[i] = gc_load_vector(in, i);
    gc_zip_words(x, words);
    gc_zip_words(x, words);
}

/* The inverse, which overwrites `x`. */
GC_DEVICE void gc_store_words(uint8_t *out, gc_vector *x, int words)
{
    gc_zip_words(x, words);
    if (words == 4)
        gc_zip_words(x, words);
    GC_UNROLL
    for (int i = 0; i < words; i++)
        gc_store_vector(out, i, x[i]);
}

#endif
