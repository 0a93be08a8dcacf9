/* The literals section (RFC 8878, 3.1.1.3.1). Each of its four streams has a quarter of the group.
 */
#include "kernels/compress/block.h"
#include "kernels/compress/huffman.h"

enum { GC_RAW_LITERALS, GC_RLE_LITERALS, GC_HUFFMAN_LITERALS };
enum { GC_STREAM_THREADS = GC_THREADS / 4, GC_JUMP_TABLE_SIZE = 6, GC_MIN_CODED_LITERALS = 32 };

struct gc_literal_memory {
    struct gc_huffman huffman;
    gc_u32 bits[GC_THREADS];
    gc_u32 stream_sizes[4];
    gc_u32 tree_end; /* within the section's head */
};

GC_DEVICE void gc_count_symbols(GC_LOCAL gc_u32 *counts, GC_GLOBAL const unsigned char *literals,
                                gc_u32 count)
{
    GC_EACH_INDEX (i, (count + 3) / 4) {
        gc_u32 word = ((GC_GLOBAL const gc_u32 *)literals)[i];
        for (gc_u32 byte = 0; byte < 4 && 4 * i + byte < count; byte++)
            GC_ATOMIC_ADD(&counts[word >> 8 * byte & 0xff], 1);
    }
}

GC_DEVICE struct gc_stretch gc_literal_stretch(gc_u32 count)
{
    gc_u32 quarter = (count + 3) / 4, start = min(GC_THREAD / GC_STREAM_THREADS * quarter, count);
    struct gc_stretch stretch =
        gc_stretch_of(GC_THREAD % GC_STREAM_THREADS, quarter / GC_STREAM_THREADS + 1,
                      min(quarter, count - start));
    stretch.start += start;
    stretch.end += start;
    return stretch;
}

GC_DEVICE bool gc_ends_stream(void)
{
    return GC_THREAD % GC_STREAM_THREADS == GC_STREAM_THREADS - 1;
}

/* The header has 4 bits and then two sizes, of this many bits each. */
GC_DEVICE gc_u32 gc_size_bits(gc_u32 count)
{
    return count < 1 << 10 ? 10 : count < 1 << 14 ? 14 : 18;
}

GC_DEVICE gc_u32 gc_coded_header_size(gc_u32 count)
{
    return (4 + 2 * gc_size_bits(count)) / 8;
}

GC_DEVICE void gc_finish_coded_head(GC_GLOBAL struct gc_section *section,
                                    GC_LOCAL const struct gc_literal_memory *memory, gc_u32 count)
{
    struct gc_bit_writer writer = gc_bits_at(section->head, 8 * memory->tree_end);

    for (gc_u32 stream = 0; stream < 3; stream++)
        gc_put(&writer, memory->stream_sizes[stream], 16);
    section->head_size = gc_flush(&writer);
    section->body_size = gc_sum(memory->stream_sizes, 4);

    gc_u32 header_size = gc_coded_header_size(count);
    writer = gc_bits_at(section->head, 0);
    gc_put(&writer, GC_HUFFMAN_LITERALS | (header_size - 2) << 2, 4);
    gc_put(&writer, count, gc_size_bits(count));
    gc_put(&writer, section->head_size - header_size + section->body_size, gc_size_bits(count));
    gc_flush(&writer);
}

GC_DEVICE void gc_write_plain_head(GC_GLOBAL struct gc_section *section, gc_u32 count, bool is_run)
{
    gc_u32 size = count < 1 << 5 ? 1 : count < 1 << 12 ? 2 : 3;

    section->head[0] = (is_run ? GC_RLE_LITERALS : GC_RAW_LITERALS) |
                       (size == 1 ? count << 3 : (size == 2 ? 1 : 3) << 2 | count << 4);
    section->head_size = size;
    section->body_size = is_run ? 1 : count;
}

/* A gain of under 1 in 64 does not repay the decoder's time. */
GC_DEVICE bool gc_coding_pays(GC_LOCAL const struct gc_literal_memory *memory, gc_u32 count)
{
    gc_u32 size = memory->tree_end + GC_JUMP_TABLE_SIZE + gc_sum(memory->stream_sizes, 4);
    return memory->tree_end > 0 && size < count - count / 64;
}

GC_DEVICE void gc_code_literals(GC_GLOBAL struct gc_block_scratch *scratch,
                                GC_LOCAL struct gc_literal_memory *memory)
{
    GC_GLOBAL struct gc_section *section = &scratch->stage.coding.literals;
    GC_LOCAL struct gc_huffman *huffman = &memory->huffman;
    gc_u32 count = scratch->literal_count, stream = GC_THREAD / GC_STREAM_THREADS;
    struct gc_stretch stretch = gc_literal_stretch(count);

    gc_huffman_clear(huffman);
    gc_clear_stream(section->head, sizeof section->head);
    GC_BARRIER();
    gc_count_symbols(huffman->counts, scratch->literals, count);
    GC_BARRIER();
    gc_huffman_build(huffman);

    gc_u32 bits = gc_ends_stream();
    for (gc_u32 i = stretch.start; i < stretch.end; i++)
        bits += huffman->lengths[scratch->literals[i]];
    memory->bits[GC_THREAD] = bits;
    GC_BARRIER();

    gc_u32 before =
        gc_sum(memory->bits + stream * GC_STREAM_THREADS, GC_THREAD % GC_STREAM_THREADS);
    if (gc_ends_stream())
        memory->stream_sizes[stream] = gc_bytes_for(before + bits);
    if (GC_THREAD == 0)
        memory->tree_end =
            count >= GC_MIN_CODED_LITERALS && huffman->used > 1
                ? gc_huffman_describe(section->head, gc_coded_header_size(count), huffman)
                : 0;
    GC_BARRIER();

    bool coded = gc_coding_pays(memory, count);
    gc_clear_stream(section->body, coded ? gc_sum(memory->stream_sizes, 4) : 0);
    GC_BARRIER();

    if (coded) {
        struct gc_bit_writer writer =
            gc_bits_at(section->body, 8 * gc_sum(memory->stream_sizes, stream) + before);
        for (gc_u32 i = stretch.end; i-- > stretch.start;)
            gc_huffman_put(&writer, huffman, scratch->literals[i]);
        gc_put(&writer, 1, gc_ends_stream());
        gc_flush(&writer);
    }
    if (GC_THREAD == 0) {
        scratch->literals_are_coded = coded;
        if (coded)
            gc_finish_coded_head(section, memory, count);
        else
            gc_write_plain_head(section, count, huffman->used == 1);
    }
}

GC_BATCH_KERNEL
{
    GC_SHARED struct gc_literal_memory memory;

    GC_EACH_PART (part, GC_THREADS) {
        gc_code_literals(GC_BLOCK_SCRATCH(part), &memory);
        GC_BARRIER();
    }
}
