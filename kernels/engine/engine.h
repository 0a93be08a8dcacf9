/*
 * The engine runs jobs, and hides which back end does. It owns the devices, the workers and the
 * pinned pool, all of which outlive a file. Every call but close is thread-safe.
 */
#ifndef GC_ENGINE_H
#define GC_ENGINE_H

#include "kernels/base/workers.h"
#include "kernels/engine/backends.h"

enum { GC_MAX_THREADS = 1024 };

struct gc_engine;

/* A back end asked for by name is started now; "auto" touches no GPU yet. */
GC_CHECKED gc_status gc_engine_open(struct gc_engine **engine,
                                    const struct gc_engine_config *config);

/* No job may be running, and its keys must be destroyed. NULL is harmless. */
void gc_engine_close(struct gc_engine *engine);

/*
 * Like close, for a process that leaves by _exit() next. It wipes the same, but does not wait for a
 * GPU that is still starting, and so has never seen a key.
 */
void gc_engine_abandon(struct gc_engine *engine);

/* Fails, saying why, if the back end asked for by name cannot run this cipher this way. */
GC_CHECKED gc_status gc_engine_admit(struct gc_engine *engine, const struct gc_cipher *cipher,
                                     enum gc_direction direction);

/*
 * The same for many files. It also admits a chained mode that the GPU can run in batches of small
 * ones, and from then on leaves that mode's jobs to the CPU. Call it before any job.
 */
GC_CHECKED gc_status gc_engine_admit_many(struct gc_engine *engine, const struct gc_cipher *cipher,
                                          enum gc_direction direction);

bool gc_engine_has_named_gpu(const struct gc_engine *engine);

/* Says that an input of `size` bytes is coming. From those, "auto" judges if a GPU will pay. */
void gc_engine_expect(struct gc_engine *engine, uint64_t size);

/* Runs the job, on the calling thread or on a device while that thread waits. */
GC_CHECKED gc_status gc_engine_run(struct gc_engine *engine, struct gc_job *job);

/* The same for a job of any size, which it splits among the workers. */
GC_CHECKED gc_status gc_engine_spread(struct gc_engine *engine, struct gc_job *job);

/*
 * Runs the job several times within device memory, and gives the median time of one run.
 * GC_ERR_UNSUPPORTED means that the back end has no memory of its own.
 */
GC_CHECKED gc_status gc_engine_time_resident(struct gc_engine *engine, struct gc_job *job,
                                             double *seconds);

/* Fails, saying why, if the back end asked for by name cannot run this operation. */
GC_CHECKED gc_status gc_engine_admit_operation(struct gc_engine *engine,
                                               const struct gc_operation *operation);

/*
 * Runs a batch, on the workers and the devices, and returns when it is done. GC_ERR_AUTH means that
 * some items were rejected, and that all the others are good. After any other failure none has
 * passed. Columns on a device need an engine that was opened on that CUDA device by name.
 */
GC_CHECKED gc_status gc_engine_run_batch(struct gc_engine *engine, const struct gc_batch *batch);

/*
 * Whether a GPU is ready, in which case batches should be as large as the caller can make them. It
 * waits for one that batches have woken, for a small part of the time that it is expected to save.
 */
bool gc_engine_await_gpu(struct gc_engine *engine);

/* As gc_engine_time_resident(). The batch is not empty, and all of it goes into one launch. */
GC_CHECKED gc_status gc_engine_time_batch(struct gc_engine *engine, const struct gc_batch *batch,
                                          double *seconds);

/* The device asked for by name, else the CPU. */
struct gc_device *gc_engine_device(struct gc_engine *engine);

struct gc_workers *gc_engine_workers(struct gc_engine *engine);
struct gc_pool *gc_engine_pool(struct gc_engine *engine);

/* The devices that have done work so far: "cpu (avx2, 16 threads) + cuda (NVIDIA H100)". */
void gc_engine_describe(struct gc_engine *engine, char *text, size_t size);

struct gc_device_report {
    const char *backend;
    unsigned index;
    const char *name;    /* NULL if the back end has no device at all */
    const char *problem; /* NULL if it is usable */
};

/* Starts and tests each device of each back end in turn, and reports it. */
void gc_engine_list_devices(void (*report)(void *context, const struct gc_device_report *device),
                            void *context);

#endif
