/* Reading and writing an item's bytes, at any alignment and never past its end. */
#ifndef GC_MESSAGES_BYTES_H
#define GC_MESSAGES_BYTES_H

#include "kernels/modes/quad.h"

GC_DEVICE bool is_whole_quad(GC_GLOBAL const unsigned char *bytes, gc_u32 at, gc_u32 end)
{
    return at + 16 <= end && (gc_u64)(bytes + at) % 16 == 0;
}

/* The 16 bytes from `at` on, with zeros for those at or after `end`. */
GC_DEVICE quad load_quad(GC_GLOBAL const unsigned char *bytes, gc_u32 at, gc_u32 end)
{
    quad data = {{0, 0, 0, 0}};

    if (is_whole_quad(bytes, at, end))
        return *(GC_GLOBAL const quad *)(bytes + at);
    GC_ROLLED
    for (gc_u32 byte = 0; byte < 4 && at + byte < end; byte++) {
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++)
            if (at + 4 * i + byte < end)
                data.word[i] |= (gc_u32)bytes[at + 4 * i + byte] << 8 * byte;
    }
    return data;
}

GC_DEVICE void store_quad(GC_GLOBAL unsigned char *bytes, gc_u32 at, gc_u32 end, quad data)
{
    if (is_whole_quad(bytes, at, end)) {
        *(GC_GLOBAL quad *)(bytes + at) = data;
        return;
    }
    GC_ROLLED
    for (gc_u32 byte = 0; byte < 4 && at + byte < end; byte++) {
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++)
            if (at + 4 * i + byte < end)
                bytes[at + 4 * i + byte] = (unsigned char)(data.word[i] >> 8 * byte);
    }
}

/* Where a part begins, when `size` bytes are cut into `parts` at multiples of the largest block. */
GC_DEVICE gc_u32 part_start(gc_u32 size, gc_u32 part, gc_u32 parts)
{
    gc_u32 start = (size + 64 * parts - 1) / (64 * parts) * 64 * part;
    return start < size ? start : size;
}

#endif
