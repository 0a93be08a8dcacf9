/* Puts each block at its place in the frame, in its smallest form (RFC 8878, 3.1.1). */
#include "kernels/compress/bits.h"
#include "kernels/compress/block.h"

enum { GC_RAW_BLOCK, GC_RLE_BLOCK, GC_COMPRESSED_BLOCK };
enum { GC_FRAME_HEADER_SIZE = 10, GC_BLOCK_HEADER_SIZE = 3 };

struct gc_block_form {
    gc_u32 type, size; /* without the header */
};

GC_DEVICE struct gc_block_form gc_form_of(GC_GLOBAL const struct gc_block_scratch *scratch,
                                          struct gc_block block)
{
    GC_GLOBAL const struct gc_section *literals = &scratch->stage.coding.literals;
    GC_GLOBAL const struct gc_section *sequences = &scratch->stage.coding.sequences;
    struct gc_block_form run = {GC_RLE_BLOCK, 1}, raw = {GC_RAW_BLOCK, block.end - block.start};
    struct gc_block_form compressed = {GC_COMPRESSED_BLOCK,
                                       literals->head_size + literals->body_size +
                                           sequences->head_size + sequences->body_size};

    return scratch->is_run ? run : compressed.size < raw.size ? compressed : raw;
}

/* The whole group calls these two. They return the end of what they wrote. */
GC_DEVICE GC_GLOBAL unsigned char *gc_append_number(GC_GLOBAL unsigned char *out, gc_u32 number,
                                                    gc_u32 size)
{
    GC_EACH_INDEX (i, size)
        out[i] = number >> 8 * i;
    return out + size;
}

GC_DEVICE GC_GLOBAL unsigned char *gc_append(GC_GLOBAL unsigned char *GC_RESTRICT out,
                                             GC_GLOBAL const void *GC_RESTRICT from, gc_u32 size)
{
    GC_EACH_INDEX (i, size)
        out[i] = ((GC_GLOBAL const unsigned char *)from)[i];
    return out + size;
}

/* It states the window and the size of the data, and has no checksum. */
GC_DEVICE void gc_write_frame_header(GC_GLOBAL unsigned char *out, gc_u32 data_size)
{
    const gc_u32 magic = 0xfd2fb528, size_in_four_bytes = 2 << 6;

    out = gc_append_number(out, magic, 4);
    out = gc_append_number(out, size_in_four_bytes, 1);
    out = gc_append_number(out, (GC_WINDOW_LOG - 10) << 3, 1);
    gc_append_number(out, data_size, 4);
}

GC_DEVICE GC_GLOBAL unsigned char *gc_append_block(GC_GLOBAL unsigned char *out,
                                                   GC_GLOBAL const struct gc_block_scratch *scratch,
                                                   struct gc_block block)
{
    GC_GLOBAL const struct gc_section *literals = &scratch->stage.coding.literals;
    GC_GLOBAL const struct gc_section *sequences = &scratch->stage.coding.sequences;
    struct gc_block_form form = gc_form_of(scratch, block);
    gc_u32 stated = form.type == GC_RLE_BLOCK ? block.end - block.start : form.size;

    out = gc_append_number(out, (block.end == block.data_size) | form.type << 1 | stated << 3,
                           GC_BLOCK_HEADER_SIZE);
    if (form.type != GC_COMPRESSED_BLOCK)
        return gc_append(out, block.data + block.start, form.size);

    out = gc_append(out, literals->head, literals->head_size);
    if (scratch->literals_are_coded)
        out = gc_append(out, literals->body, literals->body_size);
    else
        out = gc_append(out, scratch->literals, literals->body_size);
    out = gc_append(out, sequences->head, sequences->head_size);
    return gc_append(out, sequences->body, sequences->body_size);
}

GC_BATCH_KERNEL
{
    GC_EACH_PART (part, GC_THREADS) {
        gc_u32 item = part / GC_PARTS, first = item * GC_PARTS;
        GC_GLOBAL unsigned char *frame = GC_OUTPUT(GC_ZSTD_FRAME, item);
        GC_GLOBAL unsigned char *out = frame + GC_FRAME_HEADER_SIZE;
        struct gc_block block = GC_BLOCK(part);

        if (part == first)
            gc_write_frame_header(frame, block.data_size);
        else if (block.start == block.end)
            continue;
        for (gc_u32 earlier = first; earlier < part; earlier++)
            out += GC_BLOCK_HEADER_SIZE +
                   gc_form_of(GC_BLOCK_SCRATCH(earlier), GC_BLOCK(earlier)).size;
        out = gc_append_block(out, GC_BLOCK_SCRATCH(part), block);

        if (block.end == block.data_size) {
            gc_append_number(GC_OUTPUT(GC_ZSTD_FRAME_SIZE, item), (gc_u32)(out - frame), 4);
            if (GC_THREAD == 0)
                GC_FINISH(item, true);
        }
    }
}
