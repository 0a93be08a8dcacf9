/* What kernels.cu exports for each cipher and table layout. */
#ifndef GC_CUDA_MODULE_H
#define GC_CUDA_MODULE_H

#include "kernels/catalogue/primitive.h"
#include "kernels/modes/launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the kernel, as cudaLaunchKernel() takes it. */
typedef const void *gc_cuda_module(enum gc_kernel kernel);

#define GC_CIPHER(file, ...) gc_cuda_module gc_cuda_##file##_32, gc_cuda_##file##_8;
#include "kernels/ciphers/list.h"
#undef GC_CIPHER

#define GC_BATCH_MODULE(name, ...) \
    gc_cuda_module gc_cuda_batch_##name##_32, gc_cuda_batch_##name##_8;
#include "kernels/catalogue/batch_modules.h"

#ifdef __cplusplus
}
#endif

#endif
