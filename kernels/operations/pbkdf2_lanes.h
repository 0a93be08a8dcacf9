/* pbkdf2_lanes.c, as it is compiled for each digest and SIMD level. */
#ifndef GC_PBKDF2_LANES_H
#define GC_PBKDF2_LANES_H

#include "kernels/job/batch.h"

typedef void gc_pbkdf2_function(const struct gc_slice *slice);

gc_pbkdf2_function gc_portable_pbkdf2_256, gc_avx2_pbkdf2_256, gc_avx512_pbkdf2_256;
gc_pbkdf2_function gc_portable_pbkdf2_512, gc_avx2_pbkdf2_512, gc_avx512_pbkdf2_512;

#endif
