/* Embedded for each row of catalogue/operations.h, with its includes expanded. */
#define GC_PRIVATE_KEYS

#include "kernels/opencl/macros.cl"

#include "kernels/modes/batch_kernel.h"

#include GC_SOURCE
