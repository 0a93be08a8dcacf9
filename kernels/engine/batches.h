/* Shares a batch's slices among the workers, and among the devices that may take them. */
#ifndef GC_BATCHES_H
#define GC_BATCHES_H

#include "kernels/base/workers.h"
#include "kernels/engine/auto.h"

struct gc_batch_devices {
    struct gc_device *cpu;
    struct gc_device *gpu;   /* takes every item; or NULL */
    struct gc_auto *chooser; /* may bring a GPU for some; or NULL */
};

/* As gc_engine_run_batch(), for a batch that has been admitted and has no item passed yet. */
GC_CHECKED gc_status gc_batch_spread(const struct gc_batch *batch, struct gc_workers *workers,
                                     struct gc_batch_devices devices);

#endif
