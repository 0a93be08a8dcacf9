/*
 * AES in CTR with its first two rounds cached. The blocks are taken as rows of 256, and each thread
 * goes down one column of a band of rows. So byte 15 of its counter is fixed, and only byte 14
 * changes on the way.
 */
#include "kernels/ciphers/aes_counter.h"

#define ROW_BLOCKS 256u

/* Found by measuring: both taller and shorter bands are slower. */
#define MOST_BAND_ROWS 128u

/*
 * Takes `steps` blocks, a row apart. Byte 14 of their counters must not wrap. Each is loaded a turn
 * ahead, so that the rounds hide the trip to memory.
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
        gc_block next = data;
        if (in && steps > 1)
            next = in[i + ROW_BLOCKS];
        aes_counter_encrypt(words, cache, last_word, 14, keys, tables);
        out[i] = gc_block_xor(pack_block(words), data);
        data = next;
    }
}

GC_DEVICE void run_cached_counter(GC_GLOBAL gc_block *out, GC_GLOBAL const gc_block *in,
                                  gc_block iv, gc_u64 count,
                                  GC_CONSTANT struct gc_schedule *schedule, gc_keys keys,
                                  gc_tables tables)
{
    gc_u32 threads = GC_GROUPS * GC_THREADS, at_once = max(threads / ROW_BLOCKS, 1u);
    gc_u32 bands = at_once * (gc_u32)(count / (at_once * ROW_BLOCKS * MOST_BAND_ROWS) + 1);
    gc_u32 band_rows = (gc_u32)((count - 1) / (bands * ROW_BLOCKS) + 1);

    GC_ROLLED
    for (gc_u32 task = GC_GROUP * GC_THREADS + GC_THREAD; task < bands * ROW_BLOCKS;
         task += threads) {
        gc_u64 i = (gc_u64)(task / ROW_BLOCKS) * band_rows * ROW_BLOCKS + task % ROW_BLOCKS;
        gc_u32 left =
            i < count ? (gc_u32)min((count - 1 - i) / ROW_BLOCKS + 1, (gc_u64)band_rows) : 0;
        GC_ROLLED
        while (left > 0) {
            gc_block counter = gc_block_count(iv, i);
            gc_u32 steps = min(left, 256 - (gc_u32)(counter.piece[1] >> 48 & 0xff));

            run_column(out, in, i, counter, steps, schedule, keys, tables);
            i += steps * ROW_BLOCKS;
            left -= steps;
        }
    }
}
