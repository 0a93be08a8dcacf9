/*
 * Finite State Entropy (RFC 8878, 4.1). A table has 2^log cells, and each symbol has a share of
 * them. A state is the number of a cell plus 2^log.
 */
#ifndef GC_ZSTD_FSE_H
#define GC_ZSTD_FSE_H

#include "kernels/compress/bits.h"

enum { GC_FSE_SYMBOLS = 53, GC_FSE_MIN_LOG = 5, GC_FSE_MAX_LOG = 9 };

struct gc_fse {
    gc_u32 counts[GC_FSE_SYMBOLS];
    gc_u32 log; /* 0 if there is only one symbol, which then takes no bits */
    unsigned short shares[GC_FSE_SYMBOLS];
    unsigned short first[GC_FSE_SYMBOLS];       /* the sum of the shares before */
    unsigned short states[1 << GC_FSE_MAX_LOG]; /* those of each symbol, in order, from `first` */
};

GC_DEVICE gc_u32 gc_fse_commonest(GC_LOCAL const struct gc_fse *fse)
{
    gc_u32 best = 0;
    for (gc_u32 symbol = 1; symbol < GC_FSE_SYMBOLS; symbol++)
        best = fse->shares[symbol] > fse->shares[best] ? symbol : best;
    return best;
}

/* One thread turns the counts into shares. The commonest symbols bear the error of rounding. */
GC_DEVICE void gc_fse_share_out(GC_LOCAL struct gc_fse *fse, gc_u32 total, gc_u32 max_log)
{
    gc_u32 log = min(max(gc_log2(total | 1) + 1, (gc_u32)GC_FSE_MIN_LOG), max_log), sum = 0;

    for (gc_u32 symbol = 0; symbol < GC_FSE_SYMBOLS; symbol++) {
        gc_u32 count = fse->counts[symbol];
        log = count == total ? 0 : log;
        sum += fse->shares[symbol] = count ? max(((count << log) + total / 2) / total, 1u) : 0;
    }
    while (sum != 1u << log) {
        gc_u32 symbol = gc_fse_commonest(fse), share = fse->shares[symbol];
        int change = max((1 << log) - (int)sum, -1 - (int)share / 16);
        fse->shares[symbol] = share + change;
        sum += change;
    }
    sum = 0;
    for (gc_u32 symbol = 0; symbol < GC_FSE_SYMBOLS; symbol++) {
        fse->first[symbol] = sum;
        sum += fse->shares[symbol];
    }
    fse->log = log;
}

/* The whole group deals the cells to the symbols, as the decoder will, and sorts each one's. */
GC_DEVICE void gc_fse_spread(GC_LOCAL struct gc_fse *fse)
{
    gc_u32 size = 1u << fse->log, step = size / 2 + size / 8 + 3;

    GC_EACH_INDEX (turn, size) {
        gc_u32 symbol = 0;
        while (fse->first[symbol] + fse->shares[symbol] <= turn)
            symbol++;

        gc_u32 cell = turn * step & (size - 1), first = fse->first[symbol], place = first;
        for (gc_u32 other = first, end = first + fse->shares[symbol]; other < end; other++)
            place += (other * step & (size - 1)) < cell;
        fse->states[place] = size + cell;
    }
}

/* A number from 0 to `most`, of which the smallest take one bit less. */
GC_DEVICE void gc_put_bounded(struct gc_bit_writer *writer, gc_u32 value, gc_u32 most)
{
    gc_u32 bits = gc_log2(most), short_values = (2u << bits) - 1 - most;

    if (value < short_values)
        gc_put(writer, value, bits);
    else
        gc_put(writer, value >> bits ? value + short_values : value, bits + 1);
}

/* Section 4.1.1. The table has two symbols or more. */
GC_DEVICE void gc_fse_describe(struct gc_bit_writer *writer, GC_LOCAL const struct gc_fse *fse)
{
    gc_put(writer, fse->log - GC_FSE_MIN_LOG, 4);
    for (gc_u32 symbol = 0, left = 1u << fse->log; left > 0;) {
        gc_u32 share = fse->shares[symbol++];

        gc_put_bounded(writer, share + 1, left + 1);
        left -= share;
        for (gc_u32 absent = 3; share == 0 && absent == 3;) {
            for (absent = 0; absent < 3 && fse->shares[symbol] == 0; absent++)
                symbol++;
            gc_put(writer, absent, 2);
        }
    }
    gc_pad_to_byte(writer);
}

/* The state for the last symbol of a stream. Of that symbol's states, it reads the most bits. */
GC_DEVICE gc_u32 gc_fse_start(GC_LOCAL const struct gc_fse *fse, gc_u32 symbol)
{
    return fse->states[fse->first[symbol]];
}

/* Moves to a state of `symbol`. Returns how many low bits of the old state lead back from it. */
GC_DEVICE gc_u32 gc_fse_encode(GC_LOCAL const struct gc_fse *fse, gc_u32 *state, gc_u32 symbol)
{
    gc_u32 share = fse->shares[symbol], bits = fse->log - gc_log2(share);

    bits -= *state >> bits < share;
    *state = fse->states[fse->first[symbol] + (*state >> bits) - share];
    return bits;
}

#endif
