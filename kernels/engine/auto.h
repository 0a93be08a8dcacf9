/*
 * "auto": the CPU starts at once, and a GPU is woken on a side thread when it will pay. The side
 * thread sees no key and no data; only jobs bring those, and only to a GPU that is ready. A GPU
 * that fails is retired, and the CPU does its jobs again.
 */
#ifndef GC_AUTO_H
#define GC_AUTO_H

#include "kernels/job/backend.h"

struct gc_auto;

/* `cpu` must outlive it. NULL when there is no memory. */
struct gc_auto *gc_auto_create(struct gc_device *cpu, const struct gc_engine_config *config);

/* Waits for a GPU that is starting. NULL is harmless. */
void gc_auto_destroy(struct gc_auto *chooser);

bool gc_auto_is_waking(struct gc_auto *chooser);

void gc_auto_expect(struct gc_auto *chooser, uint64_t size);

GC_CHECKED gc_status gc_auto_run(struct gc_auto *chooser, struct gc_job *job);

/*
 * Says how many seconds a running GPU would save on a batch that starts now, and on those that are
 * announced after it. This wakes the GPU if that repays it, counting what earlier batches missed.
 */
void gc_auto_offer(struct gc_auto *chooser, const struct gc_operation *operation, double now,
                   double later);

/* As gc_engine_await_gpu(). */
bool gc_auto_await(struct gc_auto *chooser);

/* These go around a thread's work on each slice. Entering says whether the GPU is ready. */
bool gc_auto_enter(struct gc_auto *chooser);
void gc_auto_leave(struct gc_auto *chooser);

/*
 * Runs a slice on the GPU, which was ready, and returns that device. If it fails, the items are
 * left as not passed.
 */
const struct gc_device *gc_auto_try_slice(struct gc_auto *chooser, const struct gc_slice *slice);

/* For a GPU that has given a wrong result. */
void gc_auto_retire(struct gc_auto *chooser);

/* The GPU, if it has done any job; or NULL. */
const struct gc_device *gc_auto_helper(struct gc_auto *chooser);

#endif
