/*
 * Gives each position of a block a candidate: the offset of an earlier place that probably starts
 * with the same bytes, or 0. The group moves through the block a tile at a time, and keeps a hash
 * table of positions in local memory.
 */
#ifndef GC_ZSTD_CANDIDATES_H
#define GC_ZSTD_CANDIDATES_H

#include "kernels/compress/bits.h"
#include "kernels/compress/block.h"

enum {
    GC_HASHED_BYTES = 6,
    GC_HASH_SLOTS = 8000,  /* within the 32 KiB that OpenCL promises, less what compilers keep */
    GC_HISTORY = 32 << 10, /* how much of the data before a block is searched too */
    GC_MAX_OFFSET = 0xffff,
    GC_PER_THREAD = 2,
    GC_TILE = GC_PER_THREAD * GC_THREADS,
    GC_TAG_BITS = 14,
    GC_TAG_MASK = (1 << GC_TAG_BITS) - 1,
};

/* The eight bytes at any position. It reads up to 16, in aligned words. */
GC_DEVICE gc_u64 gc_load(GC_GLOBAL const unsigned char *data, gc_u32 position)
{
    GC_GLOBAL const gc_u64 *words = (GC_GLOBAL const gc_u64 *)data + position / 8;
    gc_u32 shift = position % 8 * 8;
    return words[0] >> shift | words[1] << 1 << (63 - shift);
}

/* Matches end by here, so that gc_load() stays within the data. */
GC_DEVICE gc_u32 gc_search_end(struct gc_block block)
{
    return min(block.end, max(block.data_size, 16u) - 16);
}

GC_DEVICE gc_u32 gc_hash(gc_u64 bytes)
{
    return (gc_u32)((bytes << (64 - 8 * GC_HASHED_BYTES)) * 0x9e3779b97f4a7c15ul >> 32);
}

GC_DEVICE gc_u32 gc_slot(gc_u32 hash)
{
    return (hash >> GC_TAG_BITS) * GC_HASH_SLOTS >> (32 - GC_TAG_BITS);
}

/*
 * An entry is a position, from the start of the history, and a tag: more bits of its hash. The
 * greatest entry wins a slot. Positions count down within a tile, so that is the earliest of the
 * latest tile.
 */
GC_DEVICE void gc_insert(GC_LOCAL gc_u32 *table, gc_u32 hash, gc_u32 position)
{
    GC_ATOMIC_MAX(&table[gc_slot(hash)],
                  (position ^ (GC_TILE - 1)) << GC_TAG_BITS | (hash & GC_TAG_MASK));
}

/* Returns an offset, or 0. An empty slot or a tag may mislead, so the bytes are compared later. */
GC_DEVICE gc_u32 gc_look_up(GC_LOCAL const gc_u32 *table, gc_u32 hash, gc_u32 position)
{
    gc_u32 entry = table[gc_slot(hash)], offset = position - (entry >> GC_TAG_BITS ^ (GC_TILE - 1));
    return ((entry ^ hash) & GC_TAG_MASK) == 0 && offset <= GC_MAX_OFFSET ? offset : 0;
}

GC_DEVICE void gc_find_candidates(GC_GLOBAL unsigned short *candidates, GC_LOCAL gc_u32 *table,
                                  struct gc_block block)
{
    gc_u32 history = min(block.start, (gc_u32)GC_HISTORY);
    gc_u32 end = max(gc_search_end(block), block.start) - block.start + history;
    GC_GLOBAL const unsigned char *window = block.data + block.start - history;

    GC_EACH_INDEX (i, GC_HASH_SLOTS)
        table[i] = 0;
    GC_BARRIER();
    GC_EACH_INDEX (position, end > history ? history : 0)
        gc_insert(table, gc_hash(gc_load(window, position)), position);
    GC_BARRIER();

    /* Each position looks before its tile is inserted, and again after, for a nearer match. */
    for (gc_u32 tile = history; tile < end; tile += GC_TILE) {
        gc_u32 hashes[GC_PER_THREAD], offsets[GC_PER_THREAD];

        GC_UNROLL
        for (gc_u32 i = 0; i < GC_PER_THREAD; i++) {
            gc_u32 position = min(tile + i * GC_THREADS + GC_THREAD, end - 1);
            hashes[i] = gc_hash(gc_load(window, position));
            offsets[i] = gc_look_up(table, hashes[i], position);
        }
        GC_BARRIER();
        GC_UNROLL
        for (gc_u32 i = 0; i < GC_PER_THREAD; i++)
            gc_insert(table, hashes[i], min(tile + i * GC_THREADS + GC_THREAD, end - 1));
        GC_BARRIER();
        GC_UNROLL
        for (gc_u32 i = 0; i < GC_PER_THREAD; i++) {
            gc_u32 position = tile + i * GC_THREADS + GC_THREAD;
            gc_u32 nearer = gc_look_up(table, hashes[i], position);
            candidates[position - history] = nearer ? nearer : offsets[i];
        }
    }
}

#endif
