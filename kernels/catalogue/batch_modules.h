/* Applies GC_BATCH_MODULE to every row of operations.h that has a kernel. */
#define GC_OPERATION GC_BATCH_MODULE
#define GC_SHARING(name)
#define GC_STEP GC_BATCH_MODULE
#include "kernels/catalogue/operations.h"
#undef GC_OPERATION
#undef GC_SHARING
#undef GC_STEP
#undef GC_BATCH_MODULE
