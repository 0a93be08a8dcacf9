/*
 * A team is TEAM_SIZE members that share one long number. On NVIDIA they are neighbouring threads
 * of a warp, which trade words by shuffles. OpenCL 1.2 has no shuffle, so elsewhere one thread acts
 * for every member in turn. Code therefore keeps an array, with a value for each member that this
 * thread holds, and works on it under EACH_MEMBER.
 */
#ifndef GC_TEAM_H
#define GC_TEAM_H

#include "kernels/ciphers/dialect.h"

#if defined(__CUDACC__) || defined(GC_NVIDIA_OPENCL)

#define TEAM_HELD 1
#define TEAM_RANK(held) (GC_THREAD % TEAM_SIZE)
#define TEAM_UNROLL GC_UNROLL

/* The value of the member of this rank. Every thread of the warp that has not exited must call. */
GC_DEVICE gc_u32 team_read(const gc_u32 values[TEAM_HELD], gc_u32 rank)
{
    gc_u32 value;
    __asm__ __volatile__("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;"
                         : "=r"(value)
                         : "r"(values[0]), "r"(rank), "n"((32 - TEAM_SIZE) << 8 | 31));
    return value;
}

#else

#define TEAM_HELD TEAM_SIZE
#define TEAM_RANK(held) (held)
#define TEAM_UNROLL GC_ROLLED /* a whole number fits no registers, so more code gains nothing */

GC_DEVICE gc_u32 team_read(const gc_u32 values[TEAM_HELD], gc_u32 rank)
{
    return values[rank];
}

#endif

#define TEAM_THREADS (TEAM_SIZE / TEAM_HELD)
#define EACH_MEMBER(held) for (gc_u32 held = 0; (held) < TEAM_HELD; (held)++)

/* The ranks form a ring: the lowest is above the highest. */
GC_DEVICE gc_u32 team_read_above(const gc_u32 values[TEAM_HELD], gc_u32 rank)
{
    return team_read(values, (rank + 1) % TEAM_SIZE);
}

GC_DEVICE gc_u32 team_read_below(const gc_u32 values[TEAM_HELD], gc_u32 rank)
{
    return team_read(values, (rank - 1) % TEAM_SIZE);
}

#endif
