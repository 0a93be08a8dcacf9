/*
 * Sealing and opening on a GPU, one group to a chunk, for any AEAD and any struct gc_chunking. The
 * AEAD's file, included before this one, supplies:
 *
 *   AEAD_MEMORY(name)  declares its local memory
 *   aead_chunk()       transforms a chunk and gives thread 0 the tag; it passes a barrier
 *   aead_wipe()        clears the local memory
 *
 * `in` and `out` are aligned to 16 bytes and do not overlap. Text is read and written in whole
 * quads, so opening writes up to 15 bytes past the end of the plaintext.
 */
#include "kernels/modes/chunking.h"

/* After a short chunk the tag is not aligned, so these two go byte by byte. */
GC_DEVICE void store_tag(GC_GLOBAL unsigned char *to, const gc_u32 tag[4])
{
    GC_UNROLL
    for (gc_u32 i = 0; i < GC_MAX_TAG_SIZE; i++)
        to[i] = (unsigned char)(tag[i / 4] >> i % 4 * 8);
}

GC_DEVICE bool tag_matches(GC_GLOBAL const unsigned char *stored, const gc_u32 tag[4])
{
    gc_u32 difference = 0;
    GC_UNROLL
    for (gc_u32 i = 0; i < GC_MAX_TAG_SIZE; i++)
        difference |= stored[i] ^ (unsigned char)(tag[i / 4] >> i % 4 * 8);
    return difference == 0;
}

GC_DEVICE void zero_chunk(GC_GLOBAL quad *text, gc_u32 size)
{
    quad zero = {{0, 0, 0, 0}};
    GC_ROLLED
    for (gc_u32 at = GC_THREAD; 16 * at < size; at += GC_THREADS)
        text[at] = zero;
}

GC_KERNEL(SEAL)(GC_JOB_BUFFERS, struct gc_chunk_launch launch)
{
    AEAD_MEMORY(memory);
    GC_HOLD_KEYS(keys, schedule);
    gc_u32 unit = launch.chunking.chunk_size;

    for (gc_u64 i = GC_GROUP; i < launch.count; i += GC_GROUPS) {
        GC_GLOBAL const unsigned char *from = (GC_GLOBAL const unsigned char *)in + i * unit;
        GC_GLOBAL unsigned char *to =
            (GC_GLOBAL unsigned char *)out + i * (unit + launch.chunking.tag_size);
        gc_u32 size = gc_chunk_size(launch, i, false), nonce[GC_NONCE_WORDS], tag[4];

        gc_chunk_nonce(nonce, launch, i);
        aead_chunk(tag, false, (GC_GLOBAL quad *)to, (GC_GLOBAL const quad *)from, size, nonce,
                   keys, memory);
        if (GC_THREAD == 0)
            store_tag(to + size, tag);
    }
    aead_wipe(memory);
}

/* An authentic chunk's verdict is the launch's ticket. Any other chunk's, and its output, is 0. */
GC_KERNEL(OPEN)(GC_JOB_BUFFERS, GC_GLOBAL gc_u64 *verdicts, struct gc_chunk_launch launch)
{
    AEAD_MEMORY(memory);
    GC_SHARED gc_u32 authentic;
    GC_HOLD_KEYS(keys, schedule);
    gc_u32 unit = launch.chunking.chunk_size;

    for (gc_u64 i = GC_GROUP; i < launch.count; i += GC_GROUPS) {
        GC_GLOBAL const unsigned char *from =
            (GC_GLOBAL const unsigned char *)in + i * (unit + launch.chunking.tag_size);
        GC_GLOBAL quad *to = (GC_GLOBAL quad *)out + i * (unit / 16);
        gc_u32 size = gc_chunk_size(launch, i, true), nonce[GC_NONCE_WORDS], tag[4];

        gc_chunk_nonce(nonce, launch, i);
        aead_chunk(tag, true, to, (GC_GLOBAL const quad *)from, size, nonce, keys, memory);
        if (GC_THREAD == 0) {
            authentic = tag_matches(from + size, tag);
            verdicts[i] = authentic ? launch.ticket : 0;
        }
        GC_BARRIER();
        if (!authentic)
            zero_chunk(to, size);
    }
    aead_wipe(memory);
}
