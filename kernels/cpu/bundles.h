/* Turns code that takes a fixed number of blocks into code that takes any. */
#ifndef GC_BUNDLES_H
#define GC_BUNDLES_H

#include <string.h>

#include "kernels/cpu/simd.h"
#include "pinned/secret.h"

/* Kept out of line, so that the rounds exist once, in a frame that gc_wipe_spills() can reach. */
#define GC_BUNDLE_FUNCTION static __attribute__((noinline)) void

typedef void gc_bundle_function(const void *context, uint8_t *out, const uint8_t *in);

/* Vector code spills keys and S-boxes to the stack. Called next, this frame overwrites them. */
static __attribute__((noinline, unused)) void gc_wipe_spills(void)
{
    uint8_t frame[5][1024];

    /* For larger sizes, glibc uses a string instruction that is slower. */
    for (int i = 0; i < 5; i++)
        gc_wipe(frame[i], sizeof *frame);
}

/* `spare` has room for one bundle, and takes what is left over. */
GC_DEVICE void gc_run_bundles(gc_bundle_function *bundle, const void *context, uint8_t *spare,
                              size_t bundle_size, uint8_t *out, const uint8_t *in, size_t size)
{
    for (; size >= bundle_size; size -= bundle_size, in += bundle_size, out += bundle_size)
        bundle(context, out, in);
    if (size > 0) {
        memset(spare, 0, bundle_size);
        memcpy(spare, in, size);
        bundle(context, spare, spare);
        memcpy(out, spare, size);
        gc_wipe(spare, bundle_size);
    }
#ifdef GC_VECTOR_SIZE
    gc_wipe_spills();
#endif
}

/* What a file compiled for GC_LEVEL and GC_FILE defines, such as gc_avx2_serpent. */
#define GC_CPU_CIPHER GC_PASTE(GC_PASTE(gc_, GC_LEVEL), GC_PASTE(_, GC_FILE))

#endif
