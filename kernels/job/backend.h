/* A back end is a table of functions, and nothing above the engine knows which one it has. */
#ifndef GC_BACKEND_H
#define GC_BACKEND_H

#include "kernels/job/job.h"
#include "kernels/job/operation.h"
#include "pinned/pool.h"

/* How an engine and its devices are opened. Zeroed, it asks for the defaults. */
struct gc_engine_config {
    const char *backend; /* from gc_backend_names; NULL or "auto" for whatever is fastest */
    unsigned device;     /* among the back end's, as gc_engine_list_devices() numbers them */
    unsigned threads;    /* 0: one for each core that the process may use */

    /* These let tests and benchmarks reach the paths of lesser hardware. */
    size_t local_memory; /* the most that a GPU kernel may use */
    const char *simd;    /* the CPU's level, from gc_simd_name() */
};

/* The first member of a back end's own struct. */
struct gc_device {
    const struct gc_backend *backend;
    char name[128];
    const struct gc_pinner *pinner; /* NULL if plain memory serves as well */
    struct gc_pool *pool;           /* of that memory */
};

/* A back end numbers its GPUs first, and then any others, such as OpenCL on the CPU. */
struct gc_device_count {
    unsigned devices;
    unsigned gpus;
};

struct gc_backend {
    const char *name;
    const char *needs; /* the oldest driver that this build works with, in words; or NULL */

    /* Loads the driver. Fails, saying why, if there is no device at all. */
    gc_status (*count)(struct gc_device_count *available);
    gc_status (*open)(struct gc_device **device, const struct gc_engine_config *config);
    void (*close)(struct gc_device *device);

    /*
     * As gc_engine_run(), and from many threads at once. Only the CPU is given keys that have no
     * kernel. Even after a failure, the device no longer touches the job's spans.
     */
    gc_status (*run)(struct gc_device *device, struct gc_job *job);

    /* As gc_engine_time_resident(), or NULL. */
    gc_status (*time_resident)(struct gc_device *device, struct gc_job *job, double *seconds);

    /*
     * Runs a slice that is not empty, from many threads at once. A rejected item is no failure.
     * After a failure, the items that it has passed are good.
     */
    gc_status (*run_slice)(struct gc_device *device, const struct gc_slice *slice);

    /* As gc_engine_time_batch(), or NULL. */
    gc_status (*time_slice)(struct gc_device *device, const struct gc_slice *slice,
                            double *seconds);

    /* Only CUDA has the rest, for a host program's device memory and streams. */

    /* Which device holds a span that is not empty. */
    gc_status (*locate)(unsigned *index, const void *memory, size_t size);
    gc_status (*check_stream)(struct gc_device *device, void *stream); /* that it can take work */
    gc_status (*wait_for_stream)(struct gc_device *device, void *stream);

    /* Queues a job that is not empty. Its spans may be the same. The key outlasts that work. */
    gc_status (*enqueue)(struct gc_device *device, const struct gc_job *job, void *stream);
};

extern const struct gc_backend gc_cpu_backend, gc_cuda_backend, gc_opencl_backend;

#endif
