/* A lane is a stream with the buffers for one slice of a job. Idle ones are kept for reuse. */
#ifndef GC_LANE_H
#define GC_LANE_H

#include "kernels/gpu/gpu.h"

struct gc_lane {
    void *stream;
    void *in, *out;   /* on the device */
    uint8_t *staging; /* pinned; NULL until it is needed */
    size_t size, staging_size;
    struct gc_lane *next;
};

/* A lane whose device buffers hold at least `size` bytes each. */
GC_CHECKED gc_status gc_lane_take(struct gc_gpu *gpu, struct gc_lane **lane, size_t size);

/* Gives the lane a staging buffer of at least `size` bytes. */
GC_CHECKED gc_status gc_lane_stage(struct gc_gpu *gpu, struct gc_lane *lane, size_t size);

/* Nothing may be queued on it. NULL is harmless. */
void gc_lane_give_back(struct gc_gpu *gpu, struct gc_lane *lane);

/* Zeros device memory, waits for that, and frees it. NULL is harmless. */
void gc_lane_wipe(struct gc_gpu *gpu, struct gc_lane *lane, void *memory, size_t size);

#endif
