/*
 * AES in CTR with its first two rounds cached. The blocks are taken as rows of 256, and each thread
 * goes down one column of a band of rows. So byte 15 of its counter is fixed, and only byte 14
 * changes for up to 256 blocks on end.
 */
#include "kernels/ciphers/aes_counter.h"

#define ROW_BLOCKS 256u

/*
 * Takes `steps` blocks, a row apart. Byte 14 of their counters must not wrap. Each is loaded a turn
 * ahead, for the reason that run_bundles() gives.
 */
GC_DEVICE void run_column(GC_GLOBAL gc_block *out, GC_GLOBAL const gc_block *in, gc_u64 i,
                          gc_block counter, gc_u32 steps, GC_CONSTANT struct gc_schedule *schedule,
                          gc_keys keys, gc_tables tables)
{
    gc_block data = {{0, 0}};
    gc_word words[4];

    if (in)
        data = in[i];
    unpack_block(words, counter);
    struct aes_counter_cache cache = aes_counter_prepare(words, 14, schedule, tables);

    GC_ROLLED
    for (gc_word last_word = words[3]; steps > 0; steps--, i += ROW_BLOCKS, last_word += 1 << 16) {
        aes_counter_encrypt(words, cache, last_word, 14, keys, tables);
        gc_block result = gc_block_xor(pack_block(words), data);
        if (in && steps > 1)
            data = in[i + ROW_BLOCKS];
        out[i] = result;
    }
}

GC_DEVICE void run_cached_counter(GC_GLOBAL gc_block *out, GC_GLOBAL const gc_block *in,
                                  gc_block iv, gc_u64 count,
                                  GC_CONSTANT struct gc_schedule *schedule, gc_keys keys,
                                  gc_tables tables)
{
    gc_u32 threads = GC_GROUPS * GC_THREADS, bands = max(threads / ROW_BLOCKS, 1u);
    gc_u64 band_blocks = ((count - 1) / (bands * ROW_BLOCKS) + 1) * ROW_BLOCKS;

    GC_ROLLED
    for (gc_u32 task = GC_GROUP * GC_THREADS + GC_THREAD; task < bands * ROW_BLOCKS;
         task += threads) {
        gc_u64 start = task / ROW_BLOCKS * band_blocks, end = min(start + band_blocks, count);
        GC_ROLLED
        for (gc_u64 i = start + task % ROW_BLOCKS; i < end;) {
            gc_block counter = gc_block_count(iv, i);
            gc_u64 before_wrap = 256 - (counter.piece[1] >> 48 & 0xff);
            gc_u32 steps = (gc_u32)min((end - i - 1) / ROW_BLOCKS + 1, before_wrap);

            run_column(out, in, i, counter, steps, schedule, keys, tables);
            i += steps * ROW_BLOCKS;
        }
    }
}
