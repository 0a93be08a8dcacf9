/* How a sequence becomes three values, and each value a code and extra bits (RFC 8878, 3.1.1.3.2).
 */
#ifndef GC_ZSTD_SEQUENCE_CODES_H
#define GC_ZSTD_SEQUENCE_CODES_H

#include "kernels/compress/bits.h"

/* In the order of their tables. */
enum { GC_LITERAL_LENGTH, GC_OFFSET_VALUE, GC_MATCH_LENGTH, GC_FIELDS };

/* A match length is stored less this. */
enum { GC_MATCH_LENGTH_BIAS = 3 };

/* Every baseline is a multiple of its range, so the extra bits are the low bits of the value. */
struct gc_code {
    gc_u32 symbol, extra_bits;
};

GC_DEVICE struct gc_code gc_code_from(gc_u32 base, gc_u32 value, gc_u32 extra_bits)
{
    struct gc_code code = {base + (value >> extra_bits), extra_bits};
    return code;
}

GC_DEVICE struct gc_code gc_code_of(gc_u32 field, gc_u32 value)
{
    gc_u32 log = gc_log2(value | 1);

    if (field == GC_LITERAL_LENGTH)
        return value < 16   ? gc_code_from(0, value, 0)
               : value < 24 ? gc_code_from(8, value, 1)
               : value < 32 ? gc_code_from(14, value, 2)
               : value < 48 ? gc_code_from(18, value, 3)
               : value < 64 ? gc_code_from(21, value, 4)
                            : gc_code_from(18 + log, value, log);
    if (field == GC_MATCH_LENGTH)
        return value < 32    ? gc_code_from(0, value, 0)
               : value < 40  ? gc_code_from(16, value, 1)
               : value < 48  ? gc_code_from(26, value, 2)
               : value < 64  ? gc_code_from(32, value, 3)
               : value < 96  ? gc_code_from(36, value, 4)
               : value < 128 ? gc_code_from(39, value, 5)
                             : gc_code_from(35 + log, value, log);
    return gc_code_from(log - 1, value, log);
}

/*
 * The decoder's three repeat offsets (3.1.1.5), with 0 for one that this thread does not know. The
 * first is always the previous sequence's offset. Writing an offset in full is never wrong.
 */
struct gc_repeats {
    gc_u32 first, second, third;
};

GC_DEVICE gc_u32 gc_offset_value(struct gc_repeats *repeats, gc_u32 offset, bool has_literals)
{
    if (has_literals && offset == repeats->first)
        return 1;

    gc_u32 value = offset == repeats->second  ? 1 + has_literals
                   : offset == repeats->third ? 2 + has_literals
                                              : offset + 3;
    if (offset != repeats->second)
        repeats->third = repeats->second;
    repeats->second = repeats->first;
    repeats->first = offset;
    return value;
}

#endif
