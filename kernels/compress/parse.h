/* One thread's choice of matches, for its segment of a block. */
#ifndef GC_ZSTD_PARSE_H
#define GC_ZSTD_PARSE_H

#include "kernels/compress/candidates.h"

enum {
    GC_SEGMENT = GC_BLOCK_SIZE / GC_THREADS,
    GC_SEGMENT_MATCHES = GC_MAX_SEQUENCES / GC_THREADS,
    GC_OVERRUN = 128, /* how far a segment's last match may run into the next */
    GC_MIN_MATCH = 4,
};

/* A rough count of the bits that a match saves for each byte, and of those that it costs. */
enum { GC_BYTE_GAIN = 5, GC_SEQUENCE_COST = 16, GC_DELAY_COST = 2 };

struct gc_match {
    gc_u32 start, length, offset;
};

GC_DEVICE gc_u64 gc_pack_match(struct gc_match match)
{
    return gc_pack(match.start, match.length, match.offset);
}

GC_DEVICE struct gc_match gc_unpack_match(gc_u64 word)
{
    struct gc_match match = {gc_unpack(word, 0), gc_unpack(word, 1), gc_unpack(word, 2)};
    return match;
}

/* Positions count from the start of the frame's data. */
struct gc_parser {
    GC_GLOBAL const unsigned char *data;
    GC_GLOBAL const struct gc_candidates *candidates;
    gc_u32 block_start;
    gc_u32 end, limit; /* matches start before the one, and end by the other */

    gc_u32 at, anchor; /* the current position, and the end of the previous match */
    gc_u32 recent[2];  /* offsets, or 0 */
    struct gc_match best;
    int best_gain;
};

/* How many of the low bytes are 0, in a word that is not. */
GC_DEVICE gc_u32 gc_zero_bytes(gc_u64 word)
{
    gc_u32 lowest = (gc_u32)word ? (gc_u32)word : (gc_u32)(word >> 32);
    return ((gc_u32)word ? 0 : 4) + gc_log2(lowest & -lowest) / 8;
}

GC_DEVICE gc_u32 gc_match_length(const struct gc_parser *parser, gc_u32 start, gc_u32 offset)
{
    for (gc_u32 at = start; at < parser->limit; at += 8) {
        gc_u64 difference = gc_load(parser->data, at) ^ gc_load(parser->data, at - offset);
        if (difference)
            return min(at + gc_zero_bytes(difference), parser->limit) - start;
    }
    return parser->limit - start;
}

/* Keeps the match if it saves more than the best so far. A repeated offset is nearly free. */
GC_DEVICE void gc_consider(struct gc_parser *parser, gc_u32 delay, gc_u32 offset)
{
    if (offset == 0 || offset == parser->best.offset)
        return;
    gc_u32 start = parser->at + delay, length = gc_match_length(parser, start, offset);
    bool repeats = offset == parser->recent[0] || offset == parser->recent[1];
    int gain = (int)(GC_BYTE_GAIN * length - GC_SEQUENCE_COST - GC_DELAY_COST * delay -
                     (repeats ? 0 : gc_log2(offset)));

    if (length >= GC_MIN_MATCH && gain > parser->best_gain) {
        struct gc_match match = {start, length, offset};
        parser->best = match;
        parser->best_gain = gain;
    }
}

/* Those of four positions, from the current one. */
GC_DEVICE gc_u64 gc_near_candidates(const struct gc_parser *parser)
{
    return gc_load(parser->candidates->near, 2 * (parser->at - parser->block_start));
}

/* It may have been found later in the stride, and point before the data from here. */
GC_DEVICE gc_u32 gc_far_candidate(const struct gc_parser *parser)
{
    gc_u32 offset = parser->candidates->far[(parser->at - parser->block_start) / GC_STRIDE];
    return offset <= parser->at ? offset : 0;
}

/* Of the next eight bytes from those at an offset. Without an offset, they all differ. */
GC_DEVICE gc_u64 gc_difference(const struct gc_parser *parser, gc_u32 offset)
{
    return offset ? gc_load(parser->data, parser->at) ^ gc_load(parser->data, parser->at - offset)
                  : ~(gc_u64)0;
}

/* Moves to the next position that has a near candidate, or matches at the last or a far offset. */
GC_DEVICE bool gc_seek(struct gc_parser *parser)
{
    for (gc_u32 skip = 4; skip == 4 && parser->at < parser->end; parser->at += skip) {
        gc_u64 near = gc_near_candidates(parser);
        gc_u64 repeat = gc_difference(parser, parser->recent[0]);
        gc_u64 far = gc_difference(parser, gc_far_candidate(parser));

        GC_UNROLL
        for (gc_u32 i = 4; i-- > 0;)
            if ((near >> 16 * i & 0xffff) || !(gc_u32)(repeat >> 8 * i) || !(gc_u32)(far >> 8 * i))
                skip = i;
    }
    return parser->at < parser->end;
}

/* Tries this position and the next. The best match is left without an offset if none pays. */
GC_DEVICE void gc_choose(struct gc_parser *parser)
{
    gc_u32 candidates = (gc_u32)gc_near_candidates(parser);

    parser->best.offset = 0;
    parser->best_gain = 0;
    gc_consider(parser, 0, candidates & 0xffff);
    gc_consider(parser, 0, parser->recent[0]);
    gc_consider(parser, 0, parser->recent[1]);
    gc_consider(parser, 0, gc_far_candidate(parser));
    if (parser->at + 1 < parser->end) {
        gc_consider(parser, 1, parser->recent[0]);
        gc_consider(parser, 1, candidates >> 16);
    }
}

GC_DEVICE struct gc_match gc_extend_back(const struct gc_parser *parser, struct gc_match match)
{
    gc_u32 least = max(parser->anchor, match.offset);

    while (match.start > least &&
           parser->data[match.start - 1] == parser->data[match.start - 1 - match.offset]) {
        match.start--;
        match.length++;
    }
    return match;
}

/* Returns how many matches it has stored, in order. Their starts count from the block's. */
GC_DEVICE gc_u32 gc_parse(GC_GLOBAL gc_u64 *matches,
                          GC_GLOBAL const struct gc_candidates *candidates, struct gc_block block)
{
    gc_u32 start = block.start + GC_THREAD * GC_SEGMENT, count = 0;
    gc_u32 end = min(start + GC_SEGMENT, gc_search_end(block));
    struct gc_parser parser = {
        block.data, candidates, block.start, end, min(end + GC_OVERRUN, gc_search_end(block)),
        start,      start};

    while (count < GC_SEGMENT_MATCHES && gc_seek(&parser)) {
        gc_choose(&parser);
        if (!parser.best.offset) {
            parser.at++;
            continue;
        }
        struct gc_match match = gc_extend_back(&parser, parser.best);
        parser.at = parser.anchor = match.start + match.length;
        if (match.offset != parser.recent[0]) {
            parser.recent[1] = parser.recent[0];
            parser.recent[0] = match.offset;
        }
        match.start -= block.start;
        matches[count++] = gc_pack_match(match);
    }
    return count;
}

#endif
