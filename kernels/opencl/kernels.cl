/* Embedded for each cipher, with its includes expanded. */
#include "kernels/opencl/macros.cl"

#include GC_SOURCE

#include "kernels/modes/kernels.h"
