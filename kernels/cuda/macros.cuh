/* The macros that modes/kernels.h lists, but for those on keys, in CUDA's terms. */
#ifndef GC_CUDA_MACROS_H
#define GC_CUDA_MACROS_H

#include "kernels/ciphers/tables.h"
#include "kernels/cuda/module.h"

#define MODULE GC_PASTE(GC_PASTE(gc_cuda_, GC_FILE), GC_PASTE(_, GC_COPIES))

#define GC_KERNEL(name) \
    static __global__ void __launch_bounds__(GC_THREADS, 1) GC_PASTE(MODULE, _##name)
#define GC_RESTRICT __restrict__
#define GC_THREAD threadIdx.x
#define GC_GROUP blockIdx.x
#define GC_GROUPS gridDim.x
#define GC_BARRIER() __syncthreads()
#define GC_ATOMIC_ADD atomicAdd
#define GC_ATOMIC_MAX atomicMax
#define GC_ATOMIC_OR atomicOr
#define GC_LEADING_ZEROS __clz
#define GC_PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" : : "l"(address))
#define GC_SHARED __shared__
#define GC_TABLE_MEMORY(name) extern __shared__ gc_u32 name[]

#endif
