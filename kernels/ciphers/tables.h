/*
 * The four 256-word tables of a table cipher: where they sit, and how a lookup is addressed. Byte i
 * of a word always goes through table i.
 *
 * A GPU keeps GC_COPIES of each in local memory, which has 32 banks. With 32 or 8 copies, each
 * thread of a warp has a bank to itself, so no data or key can make two lookups conflict.
 */
#ifndef GC_TABLES_H
#define GC_TABLES_H

#include "kernels/ciphers/schedule.h"

#if !defined(GC_COPIES) /* the host reads the schedule itself */

typedef GC_CONSTANT struct gc_schedule *gc_tables;

GC_DEVICE gc_word gc_lookup(gc_tables tables, gc_u32 table, gc_word index)
{
#ifdef GC_LANES
    gc_word entries;
    GC_UNROLL
    for (int lane = 0; lane < GC_LANES; lane++)
        entries[lane] = tables->tables[table][index[lane]];
    return entries;
#else
    return tables->tables[table][index];
#endif
}

GC_DEVICE void gc_gather(gc_word entry[4], gc_tables tables, const gc_word from[4], gc_u32 turn)
{
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++)
        entry[i] = gc_lookup(tables, i, from[i] >> 8 * ((i - turn) & 3) & 0xff);
}

#define GC_FIRST_TABLE(tables) 0

#ifdef GC_LANES
/*
 * gc_mix(), a lane at a time. Out of line, the words pass through memory, where picking a byte is
 * one load; `volatile` keeps the compiler from moving each lane into a vector again, which is
 * slower.
 */
static __attribute__((noinline, unused)) void gc_mix_lanes(gc_word *restrict sums, gc_tables tables,
                                                           const gc_word *words)
{
    const uint8_t *bytes = (const uint8_t *)words;
    GC_UNROLL
    for (int lane = 0; lane < GC_LANES; lane++, bytes += 4)
        ((volatile gc_u32 *)sums)[lane] = tables->tables[0][bytes[0]] ^
                                          tables->tables[1][bytes[1]] ^
                                          tables->tables[2][bytes[2]] ^ tables->tables[3][bytes[3]];
}
#endif

#elif GC_COPIES == GC_WIDE_COPIES

/* One copy for each thread of a warp: a row holds one entry of one table, 32 times. */
typedef struct {
    GC_LOCAL const char *base;
    gc_u32 column;
} gc_tables;

#define GC_ROW_SIZE (4u * GC_COPIES)

GC_DEVICE gc_u32 gc_tables_offset(gc_u32 table, gc_u32 index)
{
    return (256 * table + index) * GC_ROW_SIZE;
}

GC_DEVICE gc_tables gc_tables_view(GC_LOCAL const gc_u32 *memory, gc_u32 thread)
{
    gc_tables tables = {(GC_LOCAL const char *)memory, thread % GC_COPIES * 4};
    return tables;
}

GC_DEVICE void gc_gather(gc_word entry[4], gc_tables tables, const gc_word from[4], gc_u32 turn)
{
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++) {
        gc_u32 at = gc_scale_byte(from[i], (i - turn) & 3, GC_ROW_SIZE, tables.column);
        entry[i] = *(GC_LOCAL const gc_u32 *)(tables.base + gc_tables_offset(i, 0) + at);
    }
}

GC_DEVICE gc_word gc_lookup_first(gc_tables tables, gc_word word, gc_u32 byte)
{
    gc_u32 at = gc_scale_byte(word, byte, GC_ROW_SIZE, tables.column);
    return *(GC_LOCAL const gc_u32 *)(tables.base + at);
}

#define GC_FIRST_TABLE(tables) 0

#else

/*
 * A row holds one entry of all four tables, so with 8 copies it spans the banks once. Threads that
 * share a copy visit the tables in different orders: at each step, all four are in use. The price
 * is gathering the four bytes into one word first.
 */
typedef struct {
    GC_LOCAL const char *base;
    gc_u32 table[4], column[4]; /* at each step */
} gc_tables;

#define GC_ROW_SIZE (16u * GC_COPIES)

GC_DEVICE gc_u32 gc_tables_offset(gc_u32 table, gc_u32 index)
{
    return index * GC_ROW_SIZE + table * 4 * GC_COPIES;
}

GC_DEVICE gc_tables gc_tables_view(GC_LOCAL const gc_u32 *memory, gc_u32 thread)
{
    gc_tables tables;
    tables.base = (GC_LOCAL const char *)memory;
    GC_UNROLL
    for (gc_u32 step = 0; step < 4; step++) {
        tables.table[step] = (thread / GC_COPIES + step) % 4;
        tables.column[step] = gc_tables_offset(tables.table[step], 0) + thread % GC_COPIES * 4;
    }
    return tables;
}

GC_DEVICE void gc_gather(gc_word entry[4], gc_tables tables, const gc_word from[4], gc_u32 turn)
{
    gc_word word =
        (from[0] & 0xff) | (from[1] & 0xff00) | (from[2] & 0xff0000) | (from[3] & 0xff000000);
    GC_UNROLL
    for (gc_u32 step = 0; step < 4; step++) {
        gc_u32 at =
            gc_scale_byte(word, tables.table[(step - turn) & 3], GC_ROW_SIZE, tables.column[step]);
        entry[step] = *(GC_LOCAL const gc_u32 *)(tables.base + at);
    }
}

/* A lookup on its own, for one byte of `word`. To avoid conflicts, it is in GC_FIRST_TABLE(). */
GC_DEVICE gc_word gc_lookup_first(gc_tables tables, gc_word word, gc_u32 byte)
{
    gc_u32 at = gc_scale_byte(word, byte, GC_ROW_SIZE, tables.column[0]);
    return *(GC_LOCAL const gc_u32 *)(tables.base + at);
}

#define GC_FIRST_TABLE(tables) (tables).table[0]

#endif

/* The XOR of table i at byte i of `word`, once that is rotated left by `turn` bytes. */
GC_DEVICE gc_word gc_mix(gc_tables tables, gc_word word, gc_u32 turn)
{
#ifdef GC_LANES
    gc_word turned = gc_rotl(word, 8 * turn), sums;
    gc_mix_lanes(&sums, tables, &turned);
    return sums;
#else
    gc_word from[4] = {word, word, word, word}, entry[4];
    gc_gather(entry, tables, from, turn);
    return entry[0] ^ entry[1] ^ entry[2] ^ entry[3];
#endif
}

/* The XOR of table i at byte i of the ith word. */
GC_DEVICE gc_word gc_mix4(gc_tables tables, gc_word a, gc_word b, gc_word c, gc_word d)
{
    gc_word from[4] = {a, b, c, d}, entry[4];
    gc_gather(entry, tables, from, 0);
    return entry[0] ^ entry[1] ^ entry[2] ^ entry[3];
}

/* The same lookups, kept apart: byte i is the XOR of the four bytes of table i's entry. */
GC_DEVICE gc_word gc_fold4(gc_tables tables, gc_word a, gc_word b, gc_word c, gc_word d)
{
    gc_word from[4] = {a, b, c, d}, entry[4];
    gc_gather(entry, tables, from, 0);
    gc_word low = gc_permute(entry[0], entry[1], 0x5410) ^ gc_permute(entry[0], entry[1], 0x7632);
    gc_word high = gc_permute(entry[2], entry[3], 0x5410) ^ gc_permute(entry[2], entry[3], 0x7632);
    gc_word folded = gc_permute(low, high, 0x6420) ^ gc_permute(low, high, 0x7531);
    return gc_rotl(folded, 8 * GC_FIRST_TABLE(tables));
}

#endif
