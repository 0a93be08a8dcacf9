/*
 * ChaCha20's GPU kernels. A thread makes 64 bytes of keystream, but memory is fastest when
 * neighbouring threads touch neighbouring 16-byte quads. So a group trades its keystream through a
 * tile of local memory.
 */
#include "kernels/modes/launch.h"
#include "kernels/modes/quad.h"

#define TILE_QUADS (4 * GC_THREADS)

/* Shuffled so that neither the writes, 64 bytes apart, nor the reads meet in a bank. */
GC_DEVICE gc_u32 tile_place(gc_u32 index)
{
    return index ^ (index >> 3 & 3);
}

/* Thread t gives the position of block t, and gets quad t of each quarter of the tile. */
GC_DEVICE void tile_keystream(quad keystream[4], GC_LOCAL quad *tile, const gc_word position[4],
                              gc_keys keys)
{
    gc_word block[16];
    cipher_keystream(block, position, keys);
    GC_BARRIER();
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++) {
        quad part = {{block[4 * i], block[4 * i + 1], block[4 * i + 2], block[4 * i + 3]}};
        tile[tile_place(4 * GC_THREAD + i)] = part;
    }
    GC_BARRIER();
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++)
        keystream[i] = tile[tile_place(i * GC_THREADS + GC_THREAD)];
}

GC_DEVICE void tile_wipe(GC_LOCAL quad *tile)
{
    quad zero = {{0, 0, 0, 0}};
    GC_BARRIER();
    for (gc_u32 i = GC_THREAD; i < TILE_QUADS; i += GC_THREADS)
        tile[i] = zero;
}

/* This thread's quads of the tile that starts at `first`; zeros past the end, or with no input. */
GC_DEVICE void tile_load(quad data[4], GC_GLOBAL const quad *in, gc_u64 first, gc_u64 count)
{
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++) {
        gc_u64 at = first + i * GC_THREADS + GC_THREAD;
        quad zero = {{0, 0, 0, 0}};
        data[i] = zero;
        if (in && at < count)
            data[i] = in[at];
    }
}

GC_KERNEL(COUNTER)(GC_JOB_BUFFERS, struct gc_launch launch)
{
    GC_SHARED quad tile[TILE_QUADS];
    GC_HOLD_KEYS(keys, schedule);
    gc_u64 count = (launch.size + 15) / 16;

    for (gc_u64 first = (gc_u64)GC_GROUP * TILE_QUADS; first < count;
         first += (gc_u64)GC_GROUPS * TILE_QUADS) {
        /* OpenSSL carries into the nonce's first word, and no further. */
        gc_u64 counter = launch.iv[0] + first / 4 + GC_THREAD;
        gc_word position[4] = {(gc_u32)counter, (gc_u32)(counter >> 32), (gc_u32)launch.iv[1],
                               (gc_u32)(launch.iv[1] >> 32)};
        quad data[4], keystream[4];

        tile_load(data, (GC_GLOBAL const quad *)in, first, count);
        tile_keystream(keystream, tile, position, keys);
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++) {
            gc_u64 at = first + i * GC_THREADS + GC_THREAD;
            if (at < count)
                ((GC_GLOBAL quad *)out)[at] = quad_xor(data[i], keystream[i]);
        }
    }
    tile_wipe(tile);
}

#include "kernels/modes/chacha20_poly1305.h"
#include "kernels/modes/chunk_kernels.h"

#define GC_EACH_KERNEL(X) X(COUNTER) X(SEAL) X(OPEN)
