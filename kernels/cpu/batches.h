/* Turns code that takes a fixed number of blocks into code that takes any. */
#ifndef GC_BATCHES_H
#define GC_BATCHES_H

#include <string.h>

#include "kernels/cpu/simd.h"
#include "pinned/secret.h"

/* Kept out of line, so that the rounds exist once, in a frame that gc_wipe_spills() can reach. */
#define GC_BATCH_FUNCTION static __attribute__((noinline)) void

typedef void gc_batch_function(const void *context, uint8_t *out, const uint8_t *in);

/* Vector code leaves copies of keys and S-boxes in its frame, where this one comes to lie next. */
static __attribute__((noinline, unused)) void gc_wipe_spills(void)
{
    uint8_t frame[5][1024];

    /* For more at once, glibc takes a string instruction that is slower. */
    for (int i = 0; i < 5; i++)
        gc_wipe(frame[i], sizeof *frame);
}

/* `spare` has room for one batch, and takes what is left over. */
GC_DEVICE void gc_run_batches(gc_batch_function *batch, const void *context, uint8_t *spare,
                              size_t batch_size, uint8_t *out, const uint8_t *in, size_t size)
{
    for (; size >= batch_size; size -= batch_size, in += batch_size, out += batch_size)
        batch(context, out, in);
    if (size > 0) {
        memset(spare, 0, batch_size);
        memcpy(spare, in, size);
        batch(context, spare, spare);
        memcpy(out, spare, size);
        gc_wipe(spare, batch_size);
    }
#ifdef GC_VECTOR_SIZE
    gc_wipe_spills();
#endif
}

/* What a file compiled for GC_LEVEL and GC_FILE defines, such as gc_avx2_serpent. */
#define GC_CPU_CIPHER GC_PASTE(GC_PASTE(gc_, GC_LEVEL), GC_PASTE(_, GC_FILE))

#endif
