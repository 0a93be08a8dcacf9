/*
 * Multiplying by one fixed element of GHASH's field, through a table of its multiples in a GPU's
 * local memory. A load of quads serves eight threads at a time, and each of those has a copy of the
 * table in banks of its own, so no data or key can make two lookups conflict.
 */
#include "kernels/modes/ghash.h"

/* The bits in a digit of the other factor. The table takes 32 KiB or 2 KiB. */
#define GHASH_DIGIT_BITS (GC_COPIES == GC_WIDE_COPIES ? 8 : 4)
#define GHASH_DIGITS (1u << GHASH_DIGIT_BITS)
#define GHASH_COPIES 8u
#define GHASH_TABLE_QUADS (GHASH_DIGITS * GHASH_COPIES)

/* The whole group calls it. The table is ready after a barrier. */
GC_DEVICE void ghash_table_fill(GC_LOCAL quad *table, quad factor)
{
    GC_ROLLED
    for (gc_u32 digit = GC_THREAD; digit < GHASH_DIGITS; digit += GC_THREADS) {
        quad element = {{digit << (32 - GHASH_DIGIT_BITS), 0, 0, 0}};
        quad multiple = ghash_multiply(element, factor);
        GC_ROLLED
        for (gc_u32 copy = 0; copy < GHASH_COPIES; copy++) /* each thread starts in its own banks */
            table[digit * GHASH_COPIES + (copy + digit) % GHASH_COPIES] = multiple;
    }
}

GC_DEVICE void ghash_table_wipe(GC_LOCAL quad *table)
{
    quad zero = {{0, 0, 0, 0}};
    GC_ROLLED
    for (gc_u32 i = GC_THREAD; i < GHASH_TABLE_QUADS; i += GC_THREADS)
        table[i] = zero;
}

/* As ghash_multiply(), a digit at a time. */
GC_DEVICE quad ghash_table_multiply(quad a, GC_LOCAL const quad *table)
{
    gc_u32 product[8] = {0, 0, 0, 0, 0, 0, 0, 0};

    GC_UNROLL
    for (gc_u32 bit = 0; bit < 32; bit += GHASH_DIGIT_BITS) {
        ghash_shift(product, GHASH_DIGIT_BITS);
        GC_UNROLL
        for (int i = 0; i < 4; i++) {
            gc_u32 digits = a.word[i] >> bit % 8 & (GHASH_DIGITS - 1) * 0x01010101u;
            gc_u32 at =
                gc_scale_byte(digits, bit / 8, 16 * GHASH_COPIES, GC_THREAD % GHASH_COPIES * 16);
            quad multiple = *(GC_LOCAL const quad *)((GC_LOCAL const char *)table + at);
            GC_UNROLL
            for (int j = 0; j < 4; j++)
                product[i + j] ^= multiple.word[j];
        }
    }
    return ghash_reduce(product);
}
