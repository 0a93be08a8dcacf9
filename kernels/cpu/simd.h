/* Our ciphers on the CPU: one set of functions for each instruction set, chosen at run time. */
#ifndef GC_SIMD_H
#define GC_SIMD_H

#include "kernels/base/simd_level.h"
#include "kernels/catalogue/primitive.h"

const char *gc_simd_name(enum gc_simd level);

/* The highest level that this CPU and this build have. Asking is slow in a virtual machine. */
enum gc_simd gc_simd_best(void);

/* Takes any number of blocks, at any alignment. `out` is `in`, or does not overlap it. */
typedef void gc_blocks_function(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                                size_t count);

struct gc_cpu_cipher {
    gc_blocks_function *encrypt;
    gc_blocks_function *decrypt;
};

/* The fastest functions for a block cipher at or below `level`; NULL if it is left to libcrypto. */
const struct gc_cpu_cipher *gc_simd_cipher(const struct gc_primitive *primitive,
                                           enum gc_simd level);

#endif
