/* The code that CUDA and OpenCL share. Each supplies a table of the few calls that differ. */
#ifndef GC_GPU_H
#define GC_GPU_H

#include <stdatomic.h>
#include <sys/types.h>

#include "kernels/job/backend.h"
#include "kernels/job/key_state.h"

struct gc_gpu;

enum { GC_MAX_BUFFERS = 8 };

/* A kernel that is ready to launch. It lasts as long as its device. */
struct gc_gpu_kernel {
    void *handle;
    unsigned threads;  /* in each group */
    size_t table_size; /* the local memory that its tables take */
};

/* One launch. The kernel's arguments are the buffers and then one struct of parameters. */
struct gc_gpu_call {
    struct gc_gpu_kernel kernel;
    unsigned groups;
    void *buffers[GC_MAX_BUFFERS]; /* the driver's handles, or NULL */
    unsigned buffer_count;
    const void *parameters;
    size_t parameters_size;
};

/*
 * Calls that take a queue only add a command to it, and its commands run in order. All calls are
 * thread-safe, but a queue serves one thread at a time.
 */
struct gc_driver {
    gc_status (*open_queue)(struct gc_gpu *gpu, void **queue);
    void (*close_queue)(struct gc_gpu *gpu, void *queue);
    gc_status (*allocate)(struct gc_gpu *gpu, void **memory, size_t size);
    void (*release)(struct gc_gpu *gpu, void *memory);

    gc_status (*load)(struct gc_gpu *gpu, struct gc_gpu_kernel *kernel,
                      const struct gc_module *module, enum gc_kernel name);

    gc_status (*upload)(struct gc_gpu *gpu, void *queue, void *to, size_t to_offset,
                        const void *from, size_t size);
    gc_status (*download)(struct gc_gpu *gpu, void *queue, void *to, void *from, size_t from_offset,
                          size_t size);
    gc_status (*copy)(struct gc_gpu *gpu, void *queue, void *to, size_t to_offset, void *from,
                      size_t from_offset, size_t size);
    gc_status (*zero)(struct gc_gpu *gpu, void *queue, void *memory, size_t size);
    gc_status (*launch)(struct gc_gpu *gpu, void *queue, const struct gc_gpu_call *call);

    /* Returns when the queue is empty. Fails if any command since the last wait has failed. */
    gc_status (*wait)(struct gc_gpu *gpu, void *queue);
};

/* The first member of a back end's own struct, which fills in all that comes before the lock. */
struct gc_gpu {
    struct gc_device device;
    const struct gc_driver *driver;
    struct gc_pinner pinner;
    unsigned compute_units;
    unsigned copies; /* of a cipher's tables, in local memory */
    bool fixed_grid; /* every launch has one group for each compute unit */

    pthread_mutex_t lock;
    struct gc_slot *idle_slots;
    _Atomic uint64_t next_ticket; /* see verdicts.h */
};

/*
 * Call this before using a driver, with a `user` that is kept for it and starts as 0. It fails in a
 * child of the process that did, where the driver's threads are gone and a call could hang.
 */
GC_CHECKED gc_status gc_gpu_claim_driver(_Atomic pid_t *user, const char *driver);

/* Set up and release the shared part of a device. Stopping is safe even if it never started. */
GC_CHECKED gc_status gc_gpu_start(struct gc_gpu *gpu);
void gc_gpu_stop(struct gc_gpu *gpu);

/* For struct gc_backend. */
GC_CHECKED gc_status gc_gpu_run(struct gc_device *device, struct gc_job *job);
GC_CHECKED gc_status gc_gpu_time_resident(struct gc_device *device, struct gc_job *job,
                                          double *seconds);
GC_CHECKED gc_status gc_gpu_run_slice(struct gc_device *device, const struct gc_slice *slice);
GC_CHECKED gc_status gc_gpu_time_slice(struct gc_device *device, const struct gc_slice *slice,
                                       double *seconds);

/* The most copies of the tables that fit a work-group's local memory; 0 if none does. */
unsigned gc_gpu_copies(size_t local_memory, const struct gc_engine_config *config);

/* How many groups to launch for work that comes in `shares`, over which the kernel loops. */
unsigned gc_gpu_groups(const struct gc_gpu *gpu, const struct gc_gpu_kernel *kernel,
                       uint64_t shares);

#endif
