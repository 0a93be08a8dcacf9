#ifndef GC_TIMING_H
#define GC_TIMING_H

#include "kernels/gpu/slot.h"

/* The median time of the work that launch(context) puts on the slot's queue. It runs many times. */
GC_CHECKED gc_status gc_gpu_time(struct gc_gpu *gpu, struct gc_slot *slot,
                                 gc_status (*launch)(void *context), void *context,
                                 double *seconds);

#endif
