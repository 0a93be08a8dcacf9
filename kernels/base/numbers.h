/* Arithmetic on sizes and offsets. */
#ifndef GC_NUMBERS_H
#define GC_NUMBERS_H

#include <stdint.h>

#define GC_KIB ((uint64_t)1 << 10)
#define GC_MIB ((uint64_t)1 << 20)
#define GC_GIB ((uint64_t)1 << 30)

#define GC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t gc_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t gc_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* How many units it takes to hold `size`. */
static inline uint64_t gc_units(uint64_t size, uint64_t unit)
{
    return size / unit + (size % unit != 0);
}

static inline uint64_t gc_round_up(uint64_t size, uint64_t unit)
{
    return gc_units(size, unit) * unit;
}

static inline uint64_t gc_round_down(uint64_t size, uint64_t unit)
{
    return size - size % unit;
}

#endif
