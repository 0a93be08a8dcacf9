/*
 * The parallel modes of SP 800-38A, for every block size and every back end. Each is what block i
 * feeds to the cipher, and what then becomes of the cipher's result.
 */
#ifndef GC_BLOCK_H
#define GC_BLOCK_H

#include "kernels/modes/launch.h"

#define GC_BLOCK_SIZE (4 * GC_BLOCK_WORDS)
#define GC_BLOCK_PIECES (GC_BLOCK_WORDS / 2)

/* A device loads a block with one aligned access; the host takes it wherever it lies. */
#ifdef GC_HOST
#define GC_BLOCK_LAYOUT __attribute__((packed, may_alias))
#else
#define GC_BLOCK_LAYOUT __attribute__((aligned(GC_BLOCK_SIZE)))
#endif

typedef struct GC_BLOCK_LAYOUT {
    gc_u64 piece[GC_BLOCK_PIECES];
} gc_block;

GC_DEVICE gc_u64 gc_byte_swap64(gc_u64 x)
{
#ifdef GC_HOST
    return __builtin_bswap64(x);
#else
    return (gc_u64)gc_byte_swap((gc_u32)x) << 32 | gc_byte_swap((gc_u32)(x >> 32));
#endif
}

GC_DEVICE gc_block gc_block_xor(gc_block a, gc_block b)
{
    GC_UNROLL
    for (int i = 0; i < GC_BLOCK_PIECES; i++)
        a.piece[i] ^= b.piece[i];
    return a;
}

/* OpenSSL carries through the whole block, whereas GCM wraps at 32 bits. */
GC_DEVICE gc_block gc_block_count(gc_block counter, gc_u64 steps)
{
    GC_UNROLL
    for (int i = GC_BLOCK_PIECES - 1; i >= 0; i--) {
        gc_u64 sum = gc_byte_swap64(counter.piece[i]) + steps;
        steps = sum < steps;
        counter.piece[i] = gc_byte_swap64(sum);
    }
    return counter;
}

GC_DEVICE gc_block gc_block_iv(struct gc_launch launch)
{
    gc_block iv;
    GC_UNROLL
    for (int i = 0; i < GC_BLOCK_PIECES; i++)
        iv.piece[i] = launch.iv[i];
    return iv;
}

GC_DEVICE gc_block gc_block_before(gc_block iv, GC_GLOBAL const gc_block *in, gc_u64 i)
{
    if (i > 0)
        iv = in[i - 1];
    return iv;
}

GC_DEVICE bool gc_mode_is_inverse(enum gc_kernel mode)
{
    return mode == GC_KERNEL_ECB_DECRYPT || mode == GC_KERNEL_CBC_DECRYPT;
}

GC_DEVICE gc_block gc_mode_feed(enum gc_kernel mode, gc_block iv, GC_GLOBAL const gc_block *in,
                                gc_u64 i)
{
    if (mode == GC_KERNEL_COUNTER)
        return gc_block_count(iv, i);
    if (mode == GC_KERNEL_CFB_DECRYPT)
        return gc_block_before(iv, in, i);
    return in[i];
}

GC_DEVICE gc_block gc_mode_finish(enum gc_kernel mode, gc_block result, gc_block iv,
                                  GC_GLOBAL const gc_block *in, gc_u64 i)
{
    if (mode == GC_KERNEL_CBC_DECRYPT)
        return gc_block_xor(result, gc_block_before(iv, in, i));
    if (mode == GC_KERNEL_CFB_DECRYPT || (mode == GC_KERNEL_COUNTER && in))
        return gc_block_xor(result, in[i]);
    return result;
}

#endif
