/*
 * Twofish's key-dependent S-boxes on byte slices. substitute() gives the output of each box times
 * each of the three entries that the MDS matrix has. Include twofish.h first.
 */
#ifndef GC_TWOFISH_SBOX_H
#define GC_TWOFISH_SBOX_H

#include "kernels/cpu/bytes.h"

/* Multiplication in the matrix's field, as linear maps. */
#define TIMES_5B 0x050b162953a24182u
#define TIMES_EF 0x070f1f3972e3c183u

struct products {
    gc_bytes by_01, by_5b, by_ef;
};

#if GC_VECTOR_SIZE == 64 /* a whole box fits in four registers */

struct sboxes {
    union {
        uint8_t entries[256];
        __m512i quarters[4];
    } box[4];
};

/* Each column of the matrix has a 1, and in that row the schedule's table is the bare box. */
GC_DEVICE void make_sboxes(struct sboxes *restrict boxes, const struct gc_schedule *schedule)
{
    for (int column = 0; column < 4; column++)
        for (int x = 0; x < 256; x++)
            boxes->box[column].entries[x] =
                (uint8_t)(schedule->tables[column][x] >> 8 * (-column & 3));
}

GC_DEVICE struct products look_up(const __m512i quarters[4], gc_bytes x)
{
    __m512i low = _mm512_permutex2var_epi8(quarters[0], (__m512i)x, quarters[1]);
    __m512i high = _mm512_permutex2var_epi8(quarters[2], (__m512i)x, quarters[3]);
    gc_bytes y = (gc_bytes)_mm512_mask_blend_epi8(_mm512_movepi8_mask((__m512i)x), low, high);
    return (struct products){y, GC_GFNI(gf2p8affine_epi64_epi8, y, TIMES_5B, 0),
                             GC_GFNI(gf2p8affine_epi64_epi8, y, TIMES_EF, 0)};
}

GC_DEVICE void substitute(struct products y[4], const struct sboxes *boxes, const gc_bytes x[4])
{
    GC_UNROLL
    for (int column = 0; column < 4; column++)
        y[column] = look_up(boxes->box[column].quarters, x[column]);
}

#else /* a shuffle looks up only a nibble, so the boxes are worked out from q0 and q1 */

struct nibbles {
    gc_bytes high, low;
};

struct sboxes {
    gc_bytes t[2][4];           /* the 4-bit tables of each q */
    struct products last[2][2]; /* its t2 and t3, put in place and multiplied */
    struct nibbles list[4][4];  /* each byte of the words that key the boxes */
    gc_u32 count;               /* of those words */
};

GC_DEVICE struct products multiply(gc_bytes x)
{
    return (struct products){x, gc_linear_map(TIMES_5B, x), gc_linear_map(TIMES_EF, x)};
}

/* t1 and t3 also rotate their index right by a bit, for mix(). */
GC_DEVICE gc_bytes q_table(int q, int table)
{
    gc_bytes entries = {0};
    GC_UNROLL
    for (int lane = 0; lane < GC_VECTOR_SIZE; lane++) {
        int x = lane % 16, index = table % 2 ? (x >> 1 | x << 3) & 15 : x;
        entries[lane] = twofish_q_tables[q][table] >> (60 - 4 * index) & 15;
    }
    return entries;
}

GC_DEVICE struct nibbles split(gc_bytes x)
{
    return (struct nibbles){x >> 4, x & 15};
}

GC_DEVICE void make_sboxes(struct sboxes *boxes, const struct gc_schedule *schedule)
{
    const uint8_t *list = (const uint8_t *)(schedule->keys + TWOFISH_SBOX_LIST);

    GC_UNROLL
    for (int q = 0; q < 2; q++) {
        GC_UNROLL
        for (int table = 0; table < 4; table++)
            boxes->t[q][table] = q_table(q, table);
        boxes->last[q][0] = multiply(boxes->t[q][2]);
        boxes->last[q][1] = multiply(boxes->t[q][3] << 4);
    }
    for (int i = 0; i < 16; i++)
        boxes->list[i / 4][i % 4] = split((gc_bytes){0} + list[i]);
    boxes->count = schedule->keys[TWOFISH_SBOX_COUNT];
}

/* The step before each pair of tables, with its second result rotated left by a bit. */
GC_DEVICE struct nibbles mix(gc_bytes a, gc_bytes b)
{
    const gc_bytes x = GC_NIBBLES, from_a = ((x << 1 | x >> 3) ^ (x & 1)) & 15;
    return (struct nibbles){a ^ b, gc_pick(from_a, a) ^ b};
}

/* A q in each column, as far as the indices of t2 and t3. Taking them in step hides latency. */
GC_DEVICE void begin_q(struct nibbles x[4], const struct sboxes *boxes, const uint8_t q[4])
{
    GC_UNROLL
    for (int column = 0; column < 4; column++)
        x[column] = mix(x[column].high, x[column].low);
    GC_UNROLL
    for (int column = 0; column < 4; column++) {
        const gc_bytes *t = boxes->t[q[column]];
        x[column] = mix(gc_pick(t[0], x[column].high), gc_pick(t[1], x[column].low));
    }
}

GC_DEVICE void keyed_q(struct nibbles x[4], const struct sboxes *boxes, int word)
{
    const uint8_t *q = twofish_q_order[word + 1];
    begin_q(x, boxes, q);
    GC_UNROLL
    for (int column = 0; column < 4; column++) {
        const gc_bytes *t = boxes->t[q[column]];
        const struct nibbles *key = &boxes->list[word][column];
        x[column] = (struct nibbles){gc_pick(t[3], x[column].low) ^ key->high,
                                     gc_pick(t[2], x[column].high) ^ key->low};
    }
}

GC_DEVICE struct products finish_q(const struct products t[2], struct nibbles x)
{
    return (struct products){gc_pick(t[0].by_01, x.high) ^ gc_pick(t[1].by_01, x.low),
                             gc_pick(t[0].by_5b, x.high) ^ gc_pick(t[1].by_5b, x.low),
                             gc_pick(t[0].by_ef, x.high) ^ gc_pick(t[1].by_ef, x.low)};
}

GC_DEVICE void substitute(struct products y[4], const struct sboxes *boxes, const gc_bytes bytes[4])
{
    struct nibbles x[4] = {split(bytes[0]), split(bytes[1]), split(bytes[2]), split(bytes[3])};

    if (boxes->count > 3)
        keyed_q(x, boxes, 3);
    if (boxes->count > 2)
        keyed_q(x, boxes, 2);
    keyed_q(x, boxes, 1);
    keyed_q(x, boxes, 0);
    begin_q(x, boxes, twofish_q_order[0]);
    GC_UNROLL
    for (int column = 0; column < 4; column++)
        y[column] = finish_q(boxes->last[twofish_q_order[0][column]], x[column]);
}

#endif

#endif
