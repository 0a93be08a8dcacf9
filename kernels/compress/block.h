/*
 * A zstd compressor for GPUs, after RFC 8878. Each block of a frame has a group of threads, and
 * goes through four kernels, which meet in its scratch memory:
 *
 *   matches_kernel.h    splits the block into sequences and literals
 *   literals_kernel.h   codes the literals with Huffman
 *   sequences_kernel.h  codes the sequences with FSE
 *   frame_kernel.h      joins those pieces, or stores the block raw or as a run
 *
 * A match may reach into the block before, but a block takes no table or repeat offset
 * from another. Threads share memory only through barriers, and through atomics whose order does
 * not matter, so the output depends on the data and the group size alone.
 */
#ifndef GC_ZSTD_BLOCK_H
#define GC_ZSTD_BLOCK_H

#include "kernels/ciphers/dialect.h"
#include "kernels/compress/columns.h"

enum {
    GC_BLOCK_SIZE = 1 << 17,
    GC_WINDOW_LOG = 18, /* a block, and the one before it */
    GC_STRIDE = 32,
    GC_MAX_SEQUENCES = GC_BLOCK_SIZE / 5,
    GC_HEAD_WORDS = 64,
    GC_STREAM_WORDS = GC_BLOCK_SIZE / 4,
};

/* A literals or sequences section: its head has the header and tables, and its body the rest. */
struct gc_section {
    gc_u32 head_size, body_size;
    gc_u32 head[GC_HEAD_WORDS];
    gc_u32 body[GC_STREAM_WORDS];
};

/* Offsets that may match, or 0: one for each position of the block, and one for each stride. */
struct gc_candidates {
    unsigned short near[GC_BLOCK_SIZE + 8]; /* gc_load() reads ahead */
    gc_u32 far[GC_BLOCK_SIZE / GC_STRIDE];
};

struct gc_block_scratch {
    gc_u32 is_run; /* of one byte */
    gc_u32 literal_count, sequence_count;
    gc_u32 literals_are_coded; /* otherwise their section's body is the start of `literals` */

    unsigned char literals[GC_BLOCK_SIZE];
    gc_u64 sequences[GC_MAX_SEQUENCES + 2]; /* see gc_pack_sequence() */

    union {
        struct {
            struct gc_candidates candidates;
            gc_u64 matches[GC_MAX_SEQUENCES];
        } search;
        struct {
            struct gc_section literals, sequences;
            gc_u64 values[GC_MAX_SEQUENCES + 256];
        } coding;
    } stage;
};

#ifndef GC_HOST

/* A block's place in the data of its frame. */
struct gc_block {
    GC_GLOBAL const unsigned char *data;
    gc_u32 data_size, start, end;
};

/* Blocks are the batch's parts, so every item has as many as the longest. */
#define GC_BLOCK(part)                                     \
    gc_block_at(GC_INPUT(GC_ZSTD_DATA, (part) / GC_PARTS), \
                GC_SIZE(GC_ZSTD_DATA, (part) / GC_PARTS), (part) % GC_PARTS)
#define GC_BLOCK_SCRATCH(part) ((GC_GLOBAL struct gc_block_scratch *)GC_PART_SCRATCH(part))

/* A block past the end of the data is empty. */
GC_DEVICE struct gc_block gc_block_at(GC_GLOBAL const unsigned char *data, gc_u32 size,
                                      gc_u32 index)
{
    struct gc_block block = {data, size, min(index * GC_BLOCK_SIZE, size),
                             min((index + 1) * GC_BLOCK_SIZE, size)};
    return block;
}

/* Three numbers of up to 21 bits in one word. */
GC_DEVICE gc_u64 gc_pack(gc_u32 first, gc_u32 second, gc_u32 third)
{
    return first | (gc_u64)second << 21 | (gc_u64)third << 42;
}

GC_DEVICE gc_u32 gc_unpack(gc_u64 word, gc_u32 index)
{
    return (gc_u32)(word >> 21 * index) & 0x1fffff;
}

/*
 * A sequence is stored as how many of the block's bytes before its match are literals, how many
 * are matched, and its offset. Its lengths are the differences from its neighbours, so leaving a
 * sequence out joins its match to the one before. One more follows the last, with the totals.
 */
enum { GC_LITERALS_BEFORE, GC_MATCHED_BEFORE, GC_OFFSET };

GC_DEVICE gc_u64 gc_pack_sequence(gc_u32 literals_before, gc_u32 position, gc_u32 offset)
{
    return gc_pack(literals_before, position - literals_before, offset);
}

#endif
#endif
