/*
 * Sealing and opening on a GPU, for any AEAD and any struct gc_chunking. The AEAD's file, included
 * before this one, supplies:
 *
 *   AEAD_THREADS                 how many neighbouring threads share a chunk
 *   AEAD_BARRIER()               orders their accesses to all memory
 *   AEAD_MEMORY(name, schedule)  declares its local memory
 *   aead_prepare(), aead_wipe()  fill and clear that memory; the latter starts with a barrier
 *   aead_chunk()                 transforms a chunk, passes a barrier, and gives thread 0 the tag
 *
 * `in` and `out` are aligned to 16 bytes and do not overlap. Text is read and written in whole
 * quads, so opening writes up to 15 bytes past the end of the plaintext.
 */
#include "kernels/modes/chunk.h"

#define GROUP_CHUNKS (GC_THREADS / AEAD_THREADS) /* how many a group takes at a time */
#define CHUNK_OF_GROUP (GC_THREAD / AEAD_THREADS)
#define THREAD_OF_CHUNK (GC_THREAD % AEAD_THREADS)

GC_DEVICE struct chunk_view find_chunk(GC_GLOBAL void *out, GC_GLOBAL const void *in,
                                       struct gc_chunk_launch launch, gc_u64 index, bool opening)
{
    gc_u64 plain = index * launch.chunking.chunk_size / 16;
    gc_u64 sealed = plain + index * launch.chunking.tag_size / 16;
    struct chunk_view chunk;

    chunk.out = (GC_GLOBAL quad *)out + (opening ? plain : sealed);
    chunk.in = (GC_GLOBAL const quad *)in + (opening ? sealed : plain);
    chunk.size = gc_chunk_size(launch, index, opening);
    gc_chunk_nonce(chunk.nonce, launch, index);
    chunk.exists = index < launch.count;
    return chunk;
}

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
    for (gc_u32 at = THREAD_OF_CHUNK; 16 * at < size; at += AEAD_THREADS)
        text[at] = zero;
}

/* Neighbouring chunks go to different groups, so that a short launch still uses all of them. */
GC_KERNEL(SEAL)(GC_JOB_BUFFERS, struct gc_chunk_launch launch)
{
    AEAD_MEMORY(memory, schedule);
    GC_HOLD_KEYS(keys, schedule);

    aead_prepare(memory);
    for (gc_u64 first = GC_GROUP; first < launch.count; first += GC_GROUPS * GROUP_CHUNKS) {
        gc_u64 i = first + CHUNK_OF_GROUP * GC_GROUPS;
        struct chunk_view chunk = find_chunk(out, in, launch, i, false);
        quad tag = aead_chunk(false, chunk, keys, memory);

        if (chunk.exists && THREAD_OF_CHUNK == 0)
            store_tag((GC_GLOBAL unsigned char *)chunk.out + chunk.size, tag.word);
    }
    aead_wipe(memory);
    GC_DROP_KEYS();
}

/* An authentic chunk's verdict is the launch's ticket. Any other chunk's, and its output, is 0. */
GC_KERNEL(OPEN)(GC_JOB_BUFFERS, GC_GLOBAL gc_u64 *verdicts, struct gc_chunk_launch launch)
{
    AEAD_MEMORY(memory, schedule);
    GC_SHARED gc_u32 authentic[GROUP_CHUNKS];
    GC_HOLD_KEYS(keys, schedule);

    aead_prepare(memory);
    for (gc_u64 first = GC_GROUP; first < launch.count; first += GC_GROUPS * GROUP_CHUNKS) {
        gc_u64 i = first + CHUNK_OF_GROUP * GC_GROUPS;
        struct chunk_view chunk = find_chunk(out, in, launch, i, true);
        quad tag = aead_chunk(true, chunk, keys, memory);

        if (chunk.exists && THREAD_OF_CHUNK == 0) {
            bool matches =
                tag_matches((GC_GLOBAL const unsigned char *)chunk.in + chunk.size, tag.word);
            authentic[CHUNK_OF_GROUP] = matches;
            verdicts[i] = matches ? launch.ticket : 0;
        }
        AEAD_BARRIER();
        if (chunk.exists && !authentic[CHUNK_OF_GROUP])
            zero_chunk(chunk.out, chunk.size);
    }
    aead_wipe(memory);
    GC_DROP_KEYS();
}
