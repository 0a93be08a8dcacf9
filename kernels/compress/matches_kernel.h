/*
 * LZ77. The group finds candidates together, each thread chooses the matches of one segment, and
 * the segments are joined into the block's sequences and literals.
 */
#include "kernels/compress/parse.h"

/* What each thread tells the others about its segment. */
struct gc_segments {
    gc_u32 reach[GC_THREADS];       /* where the next segment's share of the block starts */
    gc_u32 open_offset[GC_THREADS]; /* of a match that ends just there, or 0 */
    gc_u32 literals[GC_THREADS], sequences[GC_THREADS];
    gc_u32 varied[GC_THREADS];
};

union gc_match_memory {
    struct gc_hash_tables tables;
    struct gc_segments segments;
};

/* A thread's share of the block, and the matches in it. */
struct gc_share {
    gc_u32 start, end;
    GC_GLOBAL gc_u64 *matches;
    gc_u32 count;
};

/* Drops or shortens the matches that the previous segment's last has run over. */
GC_DEVICE void gc_trim(struct gc_share *share)
{
    for (; share->count > 0; share->matches++, share->count--) {
        struct gc_match match = gc_unpack_match(*share->matches);
        gc_u32 end = match.start + match.length;

        match.start = max(match.start, share->start);
        if (match.start + GC_MIN_MATCH <= end) {
            match.length = end - match.start;
            *share->matches = gc_pack_match(match);
            return;
        }
    }
}

/* Of a thread without matches, the first and last are empty and have no offset. */
GC_DEVICE struct gc_match gc_match_at(struct gc_share share, gc_u32 index)
{
    return gc_unpack_match(index < share.count ? share.matches[index] : 0);
}

GC_DEVICE gc_u32 gc_count_literals(struct gc_share share)
{
    gc_u32 count = share.end - share.start;
    for (gc_u32 i = 0; i < share.count; i++)
        count -= gc_unpack_match(share.matches[i]).length;
    return count;
}

/* Whether any byte of the share differs from the block's first. */
GC_DEVICE bool gc_is_varied(struct gc_share share, GC_GLOBAL const unsigned char *bytes)
{
    gc_u32 at = share.start;
    while (at < share.end && bytes[at] == bytes[0])
        at++;
    return at < share.end;
}

/* `literal` and `sequence` count those before the share. A `joined` first match is left out. */
GC_DEVICE void gc_store_share(GC_GLOBAL struct gc_block_scratch *scratch, struct gc_share share,
                              GC_GLOBAL const unsigned char *bytes, gc_u32 literal, gc_u32 sequence,
                              bool joined)
{
    for (gc_u32 i = 0, at = share.start; i <= share.count; i++) {
        struct gc_match match = gc_match_at(share, i);

        for (gc_u32 end = i < share.count ? match.start : share.end; at < end; at++)
            scratch->literals[literal++] = bytes[at];
        if (i < share.count && !(i == 0 && joined))
            scratch->sequences[sequence++] = gc_pack_sequence(literal, at, match.offset);
        at += match.length;
    }
}

GC_DEVICE void gc_join_segments(GC_GLOBAL struct gc_block_scratch *scratch,
                                GC_LOCAL struct gc_segments *segments, struct gc_share share,
                                struct gc_block block)
{
    GC_GLOBAL const unsigned char *bytes = block.data + block.start;
    gc_u32 thread = GC_THREAD, size = block.end - block.start;

    struct gc_match last = gc_match_at(share, share.count - 1);
    share.end = max(min((thread + 1) * GC_SEGMENT, size), last.start + last.length);
    segments->reach[thread] = share.end;
    GC_BARRIER();

    share.start = thread > 0 ? segments->reach[thread - 1] : 0;
    gc_trim(&share);
    last = gc_match_at(share, share.count - 1);
    segments->open_offset[thread] = last.start + last.length == share.end ? last.offset : 0;
    segments->literals[thread] = gc_count_literals(share);
    segments->varied[thread] = gc_is_varied(share, bytes);
    GC_BARRIER();

    struct gc_match first = gc_match_at(share, 0);
    bool joined = thread > 0 && share.count > 0 && first.start == share.start &&
                  first.offset == segments->open_offset[thread - 1];
    segments->sequences[thread] = share.count - joined;
    GC_BARRIER();

    gc_store_share(scratch, share, bytes, gc_sum(segments->literals, thread),
                   gc_sum(segments->sequences, thread), joined);
    if (thread == 0) {
        gc_u32 literals = scratch->literal_count = gc_sum(segments->literals, GC_THREADS);
        gc_u32 sequences = scratch->sequence_count = gc_sum(segments->sequences, GC_THREADS);
        scratch->sequences[sequences] = gc_pack_sequence(literals, size, 0);
        scratch->is_run = size > 0 && gc_sum(segments->varied, GC_THREADS) == 0;
    }
}

GC_BATCH_KERNEL
{
    GC_SHARED union gc_match_memory memory;

    GC_EACH_PART (part, GC_THREADS) {
        struct gc_block block = GC_BLOCK(part);
        GC_GLOBAL struct gc_block_scratch *scratch = GC_BLOCK_SCRATCH(part);
        GC_GLOBAL struct gc_candidates *candidates = &scratch->stage.search.candidates;
        struct gc_share share = {0, 0,
                                 scratch->stage.search.matches + GC_THREAD * GC_SEGMENT_MATCHES};

        gc_find_candidates(candidates, &memory.tables, block);
        GC_BARRIER();
        share.count = gc_parse(share.matches, candidates, block);
        gc_join_segments(scratch, &memory.segments, share, block);
        GC_BARRIER();
    }
}
