/* All that the CUDA and OpenCL back ends share, over the few calls in which they differ. */
#ifndef GC_GPU_H
#define GC_GPU_H

#include "kernels/job/backend.h"
#include "kernels/job/key_state.h"

struct gc_gpu;

/* One launch. The memory is the driver's own kind of handle. */
struct gc_gpu_call {
    const struct gc_primitive *primitive;
    enum gc_kernel kernel;
    void *out;
    void *in; /* NULL asks the counter kernel for its keystream */
    void *schedule;
    struct gc_launch launch;
};

/* Calls that take a queue only queue their work, which runs in order. All are thread-safe. */
struct gc_driver {
    gc_status (*open_queue)(struct gc_gpu *gpu, void **queue);
    void (*close_queue)(struct gc_gpu *gpu, void *queue);
    gc_status (*allocate)(struct gc_gpu *gpu, void **memory, size_t size);
    void (*release)(struct gc_gpu *gpu, void *memory);

    gc_status (*upload)(struct gc_gpu *gpu, void *queue, void *to, const void *from, size_t size);
    gc_status (*download)(struct gc_gpu *gpu, void *queue, void *to, void *from, size_t size);
    gc_status (*zero)(struct gc_gpu *gpu, void *queue, void *memory, size_t size);
    gc_status (*launch)(struct gc_gpu *gpu, void *queue, const struct gc_gpu_call *call);
    gc_status (*wait)(struct gc_gpu *gpu, void *queue);
};

/* The first member of a back end's own struct, which fills in all but the slots. */
struct gc_gpu {
    struct gc_device device;
    const struct gc_driver *driver;
    struct gc_pinner pinner;
    unsigned compute_units;
    unsigned copies; /* of the tables */

    pthread_mutex_t lock;
    struct gc_slot *idle_slots;
};

/* Finishes a device that the back end has filled in, and undoes that. A zeroed one may stop. */
GC_CHECKED gc_status gc_gpu_start(struct gc_gpu *gpu);
void gc_gpu_stop(struct gc_gpu *gpu);

/* For struct gc_backend. */
GC_CHECKED gc_status gc_gpu_run(struct gc_device *device, struct gc_job *job);
GC_CHECKED gc_status gc_gpu_time_resident(struct gc_device *device, struct gc_job *job,
                                          double *seconds);

/* The most copies of the tables that fit a work-group's local memory; 0 if none does. */
unsigned gc_gpu_copies(size_t local_memory, const struct gc_engine_config *config);

/* How many groups of `threads` the call should have. */
unsigned gc_gpu_groups(const struct gc_gpu *gpu, const struct gc_gpu_call *call, unsigned threads);

/* Describes the job's launch, but for `in` and `out`. The first call for a key uploads it. */
GC_CHECKED gc_status gc_gpu_prepare(struct gc_gpu *gpu, struct gc_gpu_call *call,
                                    const struct gc_job *job);

/* The queue on which the device's copy of the key will be wiped, after all queued there. */
GC_CHECKED gc_status gc_gpu_wiping_queue(struct gc_gpu *gpu, struct gc_key *key, void **queue);

#endif
