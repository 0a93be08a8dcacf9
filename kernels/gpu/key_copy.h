/* A key's schedule in device memory. Either call uploads it if it is not there yet. */
#ifndef GC_KEY_COPY_H
#define GC_KEY_COPY_H

#include "kernels/gpu/gpu.h"

GC_CHECKED gc_status gc_gpu_schedule(struct gc_gpu *gpu, struct gc_key *key, void **schedule);

/* The queue on which the schedule will be wiped, after all that is queued there. */
GC_CHECKED gc_status gc_gpu_wiping_queue(struct gc_gpu *gpu, struct gc_key *key, void **queue);

#endif
