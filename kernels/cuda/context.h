/*
 * The CUDA back end shares the process with a host program, which may use CUDA too. So it sets no
 * device flags, resets nothing, and changes the thread's current device and its capture mode
 * only for the length of each call.
 */
#ifndef GC_CUDA_CONTEXT_H
#define GC_CUDA_CONTEXT_H

#include <cuda_runtime_api.h>

#include "kernels/gpu/gpu.h"

struct gc_cuda {
    struct gc_gpu gpu;
    int index;
    _Atomic bool configured[GC_MODULE_COUNT][GC_KERNEL_COUNT];
};

/* What the driver's table calls a queue. */
struct gc_cuda_queue {
    cudaStream_t stream;
    cudaEvent_t done; /* waiting on it sleeps, where waiting on the stream would spin */
};

/* Finds the driver's functions. Call it after cudaGetDeviceCount(), before anything below. */
GC_CHECKED gc_status gc_cuda_load(void);

/* Makes one call of the runtime on the GPU, and yields its cudaError_t. Calls do not nest. */
#define GC_CUDA_TRY(gpu, call) gc_cuda_leave(gc_cuda_enter(gpu) ? (call) : cudaErrorUnknown)

/* The same, yielding a status. `doing` follows "CUDA failed to". */
#define GC_CUDA_CALL(gpu, call, doing) gc_cuda_check(GC_CUDA_TRY(gpu, call), doing)

/* The steps of GC_CUDA_TRY. If entering failed, leaving returns that error in place of `result`. */
bool gc_cuda_enter(const struct gc_gpu *gpu);
cudaError_t gc_cuda_leave(cudaError_t result);
GC_CHECKED gc_status gc_cuda_check(cudaError_t error, const char *doing);

/* The device whose own memory holds the byte; -1 for host and managed memory. */
int gc_cuda_device_of(const void *byte);

#endif
