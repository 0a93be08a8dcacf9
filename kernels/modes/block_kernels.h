/* A block cipher's GPU kernels. Neighbouring threads take neighbouring blocks. */
#include "kernels/modes/block.h"
#include "kernels/modes/local_tables.h"

GC_DEVICE void unpack_block(gc_word *words, gc_block block)
{
    GC_UNROLL
    for (int w = 0; w < GC_BLOCK_WORDS; w++)
        words[w] = (gc_u32)(block.piece[w / 2] >> w % 2 * 32);
}

GC_DEVICE gc_block pack_block(const gc_word *words)
{
    gc_block block;
    GC_UNROLL
    for (int p = 0; p < GC_BLOCK_PIECES; p++)
        block.piece[p] = words[2 * p] | (gc_u64)words[2 * p + 1] << 32;
    return block;
}

/* A bundle's blocks lie GC_THREADS apart. One that runs past the end repeats its first. */
GC_DEVICE gc_u64 block_index(gc_u64 first, int b, gc_u64 count)
{
    return first + b * GC_THREADS < count ? first + b * GC_THREADS : first;
}

GC_DEVICE void feed_bundle(gc_word *words, enum gc_kernel mode, gc_block iv,
                           GC_GLOBAL const gc_block *in, gc_u64 first, gc_u64 count)
{
    GC_UNROLL
    for (int b = 0; b < GC_BUNDLE; b++, words += GC_BLOCK_WORDS)
        unpack_block(words, gc_mode_feed(mode, iv, in, block_index(first, b, count)));
}

GC_DEVICE void finish_bundle(gc_block *blocks, const gc_word *words, enum gc_kernel mode,
                             gc_block iv, GC_GLOBAL const gc_block *in, gc_u64 first, gc_u64 count)
{
    GC_UNROLL
    for (int b = 0; b < GC_BUNDLE; b++, words += GC_BLOCK_WORDS)
        blocks[b] = gc_mode_finish(mode, pack_block(words), iv, in, block_index(first, b, count));
}

/*
 * Keys in registers leave room for few warps, too few to hide a trip to memory. So input is fetched
 * into the cache two turns ahead, and the next bundle is loaded before this one is stored: `in` may
 * be `out`, so only then can the compiler start that load early.
 */
GC_DEVICE void run_bundles(enum gc_kernel mode, GC_GLOBAL gc_block *out,
                           GC_GLOBAL const gc_block *in, gc_block iv, gc_u64 count, gc_keys keys,
                           gc_tables tables)
{
    gc_u64 first = (gc_u64)GC_GROUP * (GC_THREADS * GC_BUNDLE) + GC_THREAD;
    gc_u32 stride = GC_GROUPS * (GC_THREADS * GC_BUNDLE);
    gc_word words[GC_BUNDLE * GC_BLOCK_WORDS];
    gc_block blocks[GC_BUNDLE];

    if (first < count)
        feed_bundle(words, mode, iv, in, first, count);
    GC_ROLLED
    for (; first < count; first += stride) {
        if (in && first + 2 * stride < count)
            GC_PREFETCH(in + first + 2 * stride);
        if (gc_mode_is_inverse(mode))
            cipher_decrypt(words, keys, tables);
        else
            cipher_encrypt(words, keys, tables);
        finish_bundle(blocks, words, mode, iv, in, first, count);
        if (first + stride < count)
            feed_bundle(words, mode, iv, in, first + stride, count);
        GC_UNROLL
        for (int b = 0; b < GC_BUNDLE; b++)
            out[block_index(first, b, count)] = blocks[b];
    }
}

#ifdef GC_CACHES_COUNTER
#include "kernels/modes/cached_counter.h"
#endif

GC_DEVICE void run_blocks(enum gc_kernel mode, GC_GLOBAL gc_block *out,
                          GC_GLOBAL const gc_block *in, GC_CONSTANT struct gc_schedule *schedule,
                          struct gc_launch launch, GC_LOCAL gc_u32 *memory)
{
    gc_u64 count = (launch.size + GC_BLOCK_SIZE - 1) / GC_BLOCK_SIZE;
    gc_tables tables = gc_tables_view(memory, GC_THREAD);

    GC_HOLD_KEYS(keys, schedule);
    fill_tables(memory, schedule);
    GC_BARRIER();
#ifdef GC_CACHES_COUNTER
    if (mode == GC_KERNEL_COUNTER)
        run_cached_counter(out, in, gc_block_iv(launch), count, schedule, keys, tables);
    else
#endif
        run_bundles(mode, out, in, gc_block_iv(launch), count, keys, tables);
    GC_BARRIER();
    fill_tables(memory, 0);
    GC_DROP_KEYS();
}

#define BLOCK_KERNEL(name)                                                                      \
    GC_KERNEL(name)(GC_JOB_BUFFERS, struct gc_launch launch)                                    \
    {                                                                                           \
        GC_TABLE_MEMORY(memory);                                                                \
        run_blocks(GC_KERNEL_##name, (GC_GLOBAL gc_block *)out, (GC_GLOBAL const gc_block *)in, \
                   schedule, launch, memory);                                                   \
    }

#define GC_EACH_KERNEL(X) X(ECB_ENCRYPT) X(ECB_DECRYPT) X(CBC_DECRYPT) X(CFB_DECRYPT) X(COUNTER)
GC_EACH_KERNEL(BLOCK_KERNEL)
