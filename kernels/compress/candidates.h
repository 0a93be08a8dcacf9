/*
 * Finds candidates for matches: offsets of earlier places that probably start with the same bytes.
 * The group moves through its block a tile at a time, with two hash tables in local memory. The
 * near one takes every position, and so soon forgets. The far one takes one position in each
 * stride.
 */
#ifndef GC_ZSTD_CANDIDATES_H
#define GC_ZSTD_CANDIDATES_H

#include "kernels/compress/bits.h"
#include "kernels/compress/block.h"

enum {
    /* Together they fit the 32 KiB that OpenCL promises, less what compilers keep. */
    GC_NEAR_SLOTS = 5000,
    GC_FAR_SLOTS = 3000,

    GC_NEAR_HASHED = 6, /* bytes; the far table hashes 8 */
    GC_NEAR_HISTORY = 16 << 10,
    GC_MAX_NEAR_OFFSET = 0xffff,
    GC_PER_THREAD = 2,
    GC_TILE = GC_PER_THREAD * GC_THREADS,
    GC_TAG_BITS = 32 - GC_WINDOW_LOG,
    GC_TAG_MASK = (1 << GC_TAG_BITS) - 1,
};

struct gc_hash_tables {
    gc_u32 near[GC_NEAR_SLOTS], far[GC_FAR_SLOTS];
};

/* The eight bytes at any position. It reads up to 16, in aligned words. */
GC_DEVICE gc_u64 gc_load(GC_GLOBAL const void *data, gc_u32 position)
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

/* Where some bytes belong in a table, and more bits of their hash. */
struct gc_hash {
    GC_LOCAL gc_u32 *slot;
    gc_u32 tag;
};

GC_DEVICE struct gc_hash gc_hash_in(GC_LOCAL gc_u32 *table, gc_u32 slots, gc_u64 bytes)
{
    gc_u32 bits = (gc_u32)(bytes * 0x9e3779b97f4a7c15ul >> 32);
    struct gc_hash hash = {table + ((bits >> GC_TAG_BITS) * slots >> (32 - GC_TAG_BITS)),
                           bits & GC_TAG_MASK};
    return hash;
}

GC_DEVICE struct gc_hash gc_near_hash(GC_LOCAL struct gc_hash_tables *tables, gc_u64 bytes)
{
    return gc_hash_in(tables->near, GC_NEAR_SLOTS, bytes << (64 - 8 * GC_NEAR_HASHED));
}

GC_DEVICE struct gc_hash gc_far_hash(GC_LOCAL struct gc_hash_tables *tables, gc_u64 bytes)
{
    return gc_hash_in(tables->far, GC_FAR_SLOTS, bytes);
}

/*
 * An entry is a position in the view, and a tag. The greatest entry wins a slot. Positions count
 * down within a tile, so that is the earliest of the latest tile.
 */
GC_DEVICE void gc_insert(struct gc_hash hash, gc_u32 position)
{
    GC_ATOMIC_MAX(hash.slot, (position ^ (GC_TILE - 1)) << GC_TAG_BITS | hash.tag);
}

/* Returns an offset, or 0. An empty slot or a tag may mislead, so the bytes are compared later. */
GC_DEVICE gc_u32 gc_look_up(struct gc_hash hash, gc_u32 position, gc_u32 most)
{
    gc_u32 entry = *hash.slot, offset = position - (entry >> GC_TAG_BITS ^ (GC_TILE - 1));
    return (entry & GC_TAG_MASK) == hash.tag && offset <= most ? offset : 0;
}

/* The block before this one, if any, and this one. Its positions from `start` to `end` are new. */
struct gc_view {
    GC_GLOBAL const unsigned char *bytes;
    gc_u32 start, end;
};

GC_DEVICE struct gc_view gc_view_of(struct gc_block block)
{
    gc_u32 end = gc_search_end(block);
    gc_u32 history = block.start > 0 && end > block.start ? GC_BLOCK_SIZE : 0;
    struct gc_view view = {block.data + block.start - history, history,
                           history + max(end, block.start) - block.start};
    return view;
}

GC_DEVICE void gc_insert_history(GC_LOCAL struct gc_hash_tables *tables, struct gc_view view)
{
    GC_EACH_INDEX (i, view.start / GC_STRIDE)
        gc_insert(gc_far_hash(tables, gc_load(view.bytes, i * GC_STRIDE)), i * GC_STRIDE);
    GC_EACH_INDEX (i, min(view.start, (gc_u32)GC_NEAR_HISTORY)) {
        gc_u32 position = view.start - 1 - i;
        gc_insert(gc_near_hash(tables, gc_load(view.bytes, position)), position);
    }
}

/* Each position looks before its tile is inserted, and again after, for a nearer candidate. */
GC_DEVICE void gc_search_tile(GC_GLOBAL struct gc_candidates *candidates,
                              GC_LOCAL struct gc_hash_tables *tables, struct gc_view view,
                              gc_u32 tile)
{
    struct gc_hash near[GC_PER_THREAD], far[GC_PER_THREAD];
    gc_u32 positions[GC_PER_THREAD], offsets[GC_PER_THREAD];

    GC_UNROLL
    for (gc_u32 i = 0; i < GC_PER_THREAD; i++) {
        positions[i] = tile + i * GC_THREADS + GC_THREAD;
        gc_u64 bytes = positions[i] < view.end ? gc_load(view.bytes, positions[i]) : 0;
        near[i] = gc_near_hash(tables, bytes);
        far[i] = gc_far_hash(tables, bytes);
    }
    GC_UNROLL
    for (gc_u32 i = 0; i < GC_PER_THREAD; i++) {
        gc_u32 far_offset = gc_look_up(far[i], positions[i], positions[i]);
        offsets[i] = gc_look_up(near[i], positions[i], GC_MAX_NEAR_OFFSET);
        if (far_offset && !offsets[i])
            GC_ATOMIC_MAX(&candidates->far[(positions[i] - view.start) / GC_STRIDE], far_offset);
    }
    GC_BARRIER();
    GC_UNROLL
    for (gc_u32 i = 0; i < GC_PER_THREAD; i++) {
        gc_insert(near[i], positions[i]);
        if (positions[i] % GC_STRIDE == 0)
            gc_insert(far[i], positions[i]);
    }
    GC_BARRIER();
    GC_UNROLL
    for (gc_u32 i = 0; i < GC_PER_THREAD; i++) {
        gc_u32 nearer = gc_look_up(near[i], positions[i], GC_MAX_NEAR_OFFSET);
        candidates->near[positions[i] - view.start] = nearer ? nearer : offsets[i];
    }
}

GC_DEVICE void gc_find_candidates(GC_GLOBAL struct gc_candidates *candidates,
                                  GC_LOCAL struct gc_hash_tables *tables, struct gc_block block)
{
    struct gc_view view = gc_view_of(block);

    GC_EACH_INDEX (i, GC_NEAR_SLOTS)
        tables->near[i] = 0;
    GC_EACH_INDEX (i, GC_FAR_SLOTS)
        tables->far[i] = 0;
    GC_EACH_INDEX (i, GC_BLOCK_SIZE / GC_STRIDE)
        candidates->far[i] = 0;
    GC_BARRIER();
    gc_insert_history(tables, view);
    GC_BARRIER();
    for (gc_u32 tile = view.start; tile < view.end; tile += GC_TILE)
        gc_search_tile(candidates, tables, view, tile);
}

#endif
