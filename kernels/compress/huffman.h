/*
 * The best Huffman code of at most 11 bits (RFC 8878, 4.2), by Larmore and Hirschberg's
 * package-merge. Each item finds its place in a merged list by itself, so the group works together.
 */
#ifndef GC_ZSTD_HUFFMAN_H
#define GC_ZSTD_HUFFMAN_H

#include "kernels/compress/fse.h"

enum { GC_HUFFMAN_BITS = 11, GC_WEIGHT_LOG = 6, GC_MAX_DIRECT_WEIGHTS = 128 };

struct gc_huffman {
    gc_u32 counts[256];
    gc_u32 used, last; /* how many symbols occur, and the highest of them */

    gc_u32 leaves[256]; /* the counts of those, in rising order */
    unsigned char symbols[256];
    gc_u32 merged[512], packages[256];
    unsigned short places[GC_HUFFMAN_BITS][256]; /* of each leaf, in each level's merged list */

    unsigned char lengths[256];
    unsigned short codes[256];
    struct gc_fse weights;
};

/* Defines name(), which says how many values of a rising list are below a bound. */
#define GC_COUNT_BELOW(name, type)                                               \
    GC_DEVICE gc_u32 name(GC_LOCAL const type *list, gc_u32 count, gc_u32 bound) \
    {                                                                            \
        gc_u32 below = 0;                                                        \
        for (gc_u32 step = 256; step > 0; step /= 2)                             \
            if (below + step <= count && list[below + step - 1] < bound)         \
                below += step;                                                   \
        return below;                                                            \
    }
GC_COUNT_BELOW(gc_words_below, gc_u32)
GC_COUNT_BELOW(gc_places_below, unsigned short)

GC_DEVICE void gc_huffman_clear(GC_LOCAL struct gc_huffman *huffman)
{
    GC_EACH_INDEX (symbol, 256)
        huffman->counts[symbol] = huffman->lengths[symbol] = 0;

    /* FSE needs two symbols, and every weight that is listed may be the same. */
    GC_EACH_INDEX (weight, GC_FSE_SYMBOLS)
        huffman->weights.counts[weight] = weight < 2;
    if (GC_THREAD == 0)
        huffman->used = huffman->last = 0;
}

GC_DEVICE void gc_sort_leaves(GC_LOCAL struct gc_huffman *huffman)
{
    GC_EACH_INDEX (symbol, 256) {
        gc_u32 count = huffman->counts[symbol], rank = 0;
        if (count == 0)
            continue;
        for (gc_u32 other = 0; other < 256; other++)
            rank += huffman->counts[other] > 0 && huffman->counts[other] < count + (other < symbol);
        huffman->leaves[rank] = count;
        huffman->symbols[rank] = symbol;
        GC_ATOMIC_ADD(&huffman->used, 1);
        GC_ATOMIC_MAX(&huffman->last, symbol);
    }
}

/* Each level merges the leaves with the packages, which are the pairs of the level before. */
GC_DEVICE void gc_merge_levels(GC_LOCAL struct gc_huffman *huffman)
{
    gc_u32 used = huffman->used;

    GC_ROLLED
    for (gc_u32 level = 0, packages = 0; level < GC_HUFFMAN_BITS; level++) {
        GC_EACH_INDEX (i, used) {
            gc_u32 place = i + gc_words_below(huffman->packages, packages, huffman->leaves[i]);
            huffman->merged[place] = huffman->leaves[i];
            huffman->places[level][i] = place;
        }
        GC_EACH_INDEX (i, packages) {
            gc_u32 package = huffman->packages[i];
            huffman->merged[i + gc_words_below(huffman->leaves, used, package + 1)] = package;
        }
        GC_BARRIER();
        packages = (used + packages) / 2;
        GC_EACH_INDEX (i, packages)
            huffman->packages[i] = huffman->merged[2 * i] + huffman->merged[2 * i + 1];
        GC_BARRIER();
    }
}

/* A leaf has one bit for each time that it is within the first 2n - 2 items of the last level. */
GC_DEVICE void gc_assign_lengths(GC_LOCAL struct gc_huffman *huffman)
{
    GC_EACH_INDEX (i, huffman->used) {
        gc_u32 length = 0, taken = 2 * huffman->used - 2;

        for (gc_u32 level = GC_HUFFMAN_BITS; level-- > 0;) {
            gc_u32 leaves = gc_places_below(huffman->places[level], huffman->used, taken);
            length += i < leaves;
            taken = 2 * (taken - leaves);
        }
        huffman->lengths[huffman->symbols[i]] = length;
    }
}

GC_DEVICE gc_u32 gc_weight(GC_LOCAL const struct gc_huffman *huffman, gc_u32 symbol)
{
    gc_u32 length = huffman->lengths[symbol];
    return length ? huffman->lengths[huffman->symbols[0]] + 1 - length : 0;
}

/* Longer codes come first, and those of one length go by symbol. This counts the weights too. */
GC_DEVICE void gc_assign_codes(GC_LOCAL struct gc_huffman *huffman)
{
    GC_EACH_INDEX (symbol, 256) {
        gc_u32 length = huffman->lengths[symbol], before = 0;

        for (gc_u32 other = 0; length > 0 && other < 256; other++)
            if (huffman->lengths[other] + (other < symbol) > length)
                before += 1u << GC_HUFFMAN_BITS >> huffman->lengths[other];
        huffman->codes[symbol] = before >> (GC_HUFFMAN_BITS - length) | length << 12;
        if (symbol < huffman->last)
            GC_ATOMIC_ADD(&huffman->weights.counts[gc_weight(huffman, symbol)], 1);
    }
}

/* The whole group makes the code from the counts. A lone symbol gets a code of no bits. */
GC_DEVICE void gc_huffman_build(GC_LOCAL struct gc_huffman *huffman)
{
    gc_sort_leaves(huffman);
    GC_BARRIER();
    gc_merge_levels(huffman);
    gc_assign_lengths(huffman);
    GC_BARRIER();
    gc_assign_codes(huffman);
    GC_BARRIER();
    if (GC_THREAD == 0)
        gc_fse_share_out(&huffman->weights, huffman->last + 2, GC_WEIGHT_LOG);
    GC_BARRIER();
    gc_fse_spread(&huffman->weights);
}

GC_DEVICE void gc_huffman_put(struct gc_bit_writer *writer,
                              GC_LOCAL const struct gc_huffman *huffman, gc_u32 symbol)
{
    gc_u32 code = huffman->codes[symbol];
    gc_put(writer, code, code >> 12);
}

/* Two states take turns, and the decoder starts with the one that has the first weight. */
GC_DEVICE void gc_put_coded_weights(struct gc_bit_writer *writer,
                                    GC_LOCAL const struct gc_huffman *huffman)
{
    GC_LOCAL const struct gc_fse *fse = &huffman->weights;
    gc_u32 state = gc_fse_start(fse, gc_weight(huffman, huffman->last - 1));
    gc_u32 other = gc_fse_start(fse, gc_weight(huffman, huffman->last - 2));

    gc_fse_describe(writer, fse);
    for (gc_u32 symbol = huffman->last - 2; symbol-- > 0;) {
        gc_u32 next = state;
        gc_put(writer, state, gc_fse_encode(fse, &next, gc_weight(huffman, symbol)));
        state = other;
        other = next;
    }
    gc_put(writer, state, fse->log);
    gc_put(writer, other, fse->log);
    gc_put(writer, 1, 1);
}

/*
 * One thread writes the description of section 4.2.1 at byte `start`, and returns its end. That is
 * 0 if the weights do not fit the 127 bytes that they may have.
 */
GC_DEVICE gc_u32 gc_huffman_describe(GC_GLOBAL gc_u32 *words, gc_u32 start,
                                     GC_LOCAL const struct gc_huffman *huffman)
{
    struct gc_bit_writer header = gc_bits_at(words, 8 * start);
    struct gc_bit_writer writer = gc_bits_at(words, 8 * start + 8);
    gc_u32 count = huffman->last; /* the last weight is implied */
    bool direct = count <= GC_MAX_DIRECT_WEIGHTS;

    if (direct) {
        for (gc_u32 i = 0; i < count + count % 2; i++)
            gc_put(&writer, (i ^ 1) < count ? gc_weight(huffman, i ^ 1) : 0, 4);
    } else {
        gc_put_coded_weights(&writer, huffman);
    }
    gc_u32 end = gc_flush(&writer), size = end - start - 1;
    gc_put(&header, direct ? 127 + count : size, 8);
    gc_flush(&header);
    return size < 128 ? end : 0;
}

#endif
