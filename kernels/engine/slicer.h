/*
 * Cuts a batch into slices. Items go longest first, and a slice has items of like cost, so that the
 * threads of a GPU finish together and one long item holds up no short ones. The caller serializes
 * the calls.
 */
#ifndef GC_SLICER_H
#define GC_SLICER_H

#include "kernels/job/operation.h"

/* Costs are in seconds on one core. */
struct gc_slicer {
    const struct gc_batch *batch;
    unsigned threads;
    size_t *order; /* NULL if the items are alike enough to keep theirs */
    size_t next;   /* the first that no slice has taken, in that order */
    double cost;   /* of the whole batch */
    bool uniform;
};

/* The batch has passed its check, and is uniform or not empty. Release the slicer even if this
 * fails. */
GC_CHECKED gc_status gc_slicer_begin(struct gc_slicer *slicer, const struct gc_batch *batch,
                                     unsigned threads);
void gc_slicer_release(struct gc_slicer *slicer);

/* Each proposes the next slice. Adding its count to `next` takes it. */
struct gc_slice gc_slicer_for_cpu(const struct gc_slicer *slicer);
struct gc_slice gc_slicer_for_gpu(const struct gc_slicer *slicer);

/* The seconds that a running GPU would save on the slice, against all the CPU's threads; or 0. */
double gc_slicer_saving(const struct gc_slicer *slicer, const struct gc_slice *slice);

/* The same for the items that the batch announces, if they come in batches that fill a GPU. */
double gc_slicer_later_saving(const struct gc_slicer *slicer);

#endif
