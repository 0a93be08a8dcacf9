/* Bit streams that a group's threads write side by side, each from a place of its own. */
#ifndef GC_ZSTD_BITS_H
#define GC_ZSTD_BITS_H

#include "kernels/ciphers/dialect.h"

/* Shares the numbers below `count` among the group. */
#define GC_EACH_INDEX(i, count) for (gc_u32 i = GC_THREAD; i < (count); i += GC_THREADS)

/* Rounded down. `x` is not 0. */
GC_DEVICE gc_u32 gc_log2(gc_u32 x)
{
    return 31 - GC_LEADING_ZEROS(x);
}

GC_DEVICE gc_u32 gc_bytes_for(gc_u32 bits)
{
    return (bits + 7) / 8;
}

/* For the few hundred values of a group, this takes less time than the barriers of a scan. */
GC_DEVICE gc_u32 gc_sum(GC_LOCAL const gc_u32 *values, gc_u32 count)
{
    gc_u32 sum = 0;
    for (gc_u32 i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* Neighbouring writers share a word, so they combine their bits with words that start as zeros. */
struct gc_bit_writer {
    GC_GLOBAL gc_u32 *words;
    gc_u32 position; /* in bits */
    gc_u32 pending;  /* the word that `position` is in */
};

/* The whole group calls this, and passes a barrier before it writes. */
GC_DEVICE void gc_clear_stream(GC_GLOBAL gc_u32 *words, gc_u32 size)
{
    GC_EACH_INDEX (i, (size + 3) / 4)
        words[i] = 0;
}

GC_DEVICE struct gc_bit_writer gc_bits_at(GC_GLOBAL gc_u32 *words, gc_u32 position)
{
    struct gc_bit_writer writer = {words, position, 0};
    return writer;
}

/* Appends the lowest `count` bits of the value, which are fewer than 32. */
GC_DEVICE void gc_put(struct gc_bit_writer *writer, gc_u32 value, gc_u32 count)
{
    gc_u32 used = writer->position % 32;
    gc_u64 bits = (gc_u64)(value & ((1u << count) - 1)) << used | writer->pending;

    if (used + count >= 32) {
        GC_ATOMIC_OR(&writer->words[writer->position / 32], (gc_u32)bits);
        bits >>= 32;
    }
    writer->pending = (gc_u32)bits;
    writer->position += count;
}

GC_DEVICE void gc_pad_to_byte(struct gc_bit_writer *writer)
{
    gc_put(writer, 0, -writer->position % 8);
}

/* Returns the size of the stream up to here, in bytes. */
GC_DEVICE gc_u32 gc_flush(struct gc_bit_writer *writer)
{
    if (writer->pending)
        GC_ATOMIC_OR(&writer->words[writer->position / 32], writer->pending);
    return gc_bytes_for(writer->position);
}

/* The items that one thread codes. Streams are written backwards, so thread 0 has the last. */
struct gc_stretch {
    gc_u32 start, end;
};

GC_DEVICE struct gc_stretch gc_stretch_of(gc_u32 thread, gc_u32 length, gc_u32 total)
{
    struct gc_stretch stretch = {total - min((thread + 1) * length, total),
                                 total - min(thread * length, total)};
    return stretch;
}

#endif
