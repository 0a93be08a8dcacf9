/* The instruction sets that the CPU's code is compiled for. */
#ifndef GC_SIMD_LEVEL_H
#define GC_SIMD_LEVEL_H

/* Each level needs those before it. */
enum gc_simd {
    GC_SIMD_SCALAR,   /* a block at a time */
    GC_SIMD_PORTABLE, /* whatever vectors every CPU of the architecture has */
    GC_SIMD_AVX2,     /* with AES-NI */
    GC_SIMD_VAES,
    GC_SIMD_AVX512, /* F, BW, VL and VBMI, with GFNI */
    GC_SIMD_COUNT
};

#endif
