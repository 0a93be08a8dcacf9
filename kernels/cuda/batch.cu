/* Compiled once for each row of catalogue/operations.h, and table layout if it has tables. */
#include "kernels/cuda/macros.cuh"
#include "kernels/modes/batch_kernel.h"

#include GC_KERNEL_SOURCE

extern "C" const void *MODULE(enum gc_kernel)
{
    return (const void *)GC_PASTE(MODULE, _BATCH);
}
