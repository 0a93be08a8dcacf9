/* Teams of neighbouring threads: a warp under CUDA, and as many as that elsewhere. */
#include "kernels/modes/quad.h"

#define TEAM_SIZE (GC_THREADS < 32u ? GC_THREADS : 32u)
#define TEAM_MEMBER (GC_THREAD % TEAM_SIZE)

/*
 * Every thread of the group must reach each of these, since OpenCL has barriers only for groups.
 *
 *   TEAM_BARRIER()  orders the team's accesses to all memory
 *   team_xor()      gives member 0 the XOR of the members' shares, and passes a barrier
 *
 * `exchange` has TEAM_EXCHANGE_WORDS in local memory, and is left zeroed.
 */
#ifdef __CUDACC__

#define TEAM_EXCHANGE_WORDS 1
#define TEAM_BARRIER() __syncwarp()

GC_DEVICE quad team_xor(quad share, gc_u32 *)
{
    TEAM_BARRIER();
    GC_UNROLL
    for (int i = 0; i < 4; i++) {
        GC_UNROLL
        for (int distance = 16; distance > 0; distance /= 2)
            share.word[i] ^= __shfl_xor_sync(~0u, share.word[i], distance);
    }
    return share;
}

#else

#define TEAM_EXCHANGE_WORDS (4 * GC_THREADS / TEAM_SIZE)
#define TEAM_BARRIER() GC_BARRIER()

GC_DEVICE quad team_xor(quad share, GC_LOCAL gc_u32 *exchange)
{
    GC_LOCAL gc_u32 *sum = exchange + GC_THREAD / TEAM_SIZE * 4;

    for (int i = 0; i < 4 && TEAM_MEMBER == 0; i++)
        sum[i] = 0;
    TEAM_BARRIER();
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        atomic_xor(sum + i, share.word[i]);
    TEAM_BARRIER();
    if (TEAM_MEMBER == 0) {
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            share.word[i] = atomic_xchg(sum + i, 0);
    }
    return share;
}

#endif
