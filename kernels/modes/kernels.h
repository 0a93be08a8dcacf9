/*
 * The kernels that suit the cipher just included. CUDA and OpenCL each supply these:
 *
 *   GC_KERNEL(NAME)               a kernel's head, up to its buffers and one struct of parameters
 *   GC_RESTRICT                   C's restrict
 *   GC_THREAD, GC_THREADS         this thread's number in its group, and the constant group size
 *   GC_GROUP, GC_GROUPS           the same for the group
 *   GC_BARRIER()                  orders the group's accesses to all memory
 *   GC_ATOMIC_ADD(word, value)    and _MAX and _OR, for a gc_u32 in local or global memory
 *   GC_LEADING_ZEROS(word)        of a gc_u32
 *   GC_PREFETCH(address)          asks for global memory to be cached
 *   GC_SHARED                     declares local memory in a kernel
 *   GC_TABLE_MEMORY(name)         declares the tables' local memory
 *   GC_HOLD_KEYS(name, schedule)  declares the gc_keys, which are ready after a barrier
 *   GC_DROP_KEYS()                wipes any copy of them in local memory
 *
 * In return, GC_EACH_KERNEL(X) lists the kernels.
 */
#define GC_JOB_BUFFERS                             \
    GC_GLOBAL void *out, GC_GLOBAL const void *in, \
        GC_CONSTANT struct gc_schedule *GC_RESTRICT schedule

#if defined(GC_GCM)
#include "kernels/modes/gcm.h"
#elif GC_BLOCK_WORDS == 16
#include "kernels/modes/stream_kernels.h"
#else
#include "kernels/modes/block_kernels.h"
#endif
