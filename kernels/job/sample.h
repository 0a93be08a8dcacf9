/*
 * A sample is a batch that an operation makes up, the same on every run. A device must agree with
 * the CPU on one before it sees a user's data, and `gpucrypt speed` times another.
 */
#ifndef GC_SAMPLE_H
#define GC_SAMPLE_H

#include "kernels/job/backend.h"

/*
 * The operation's `sample` function finds batch.count set, which may be as low as 1. It fills in
 * the parameters, and every column by the calls below, and may then edit the inputs.
 */
struct gc_sample {
    struct gc_batch batch;
    bool for_speed; /* items of one typical size; otherwise, edge cases and forgeries */
    double amount;  /* of the operation's `unit` in the whole batch; it starts as the count */

    /* private to sample.c */
    uint64_t seed;
    bool out_of_memory;
};

/*
 * Each gives a column its memory: noise for an input, zeros for an output. Items have `size` bytes,
 * or share them, or item i has size_of(i). After a lack of memory they return NULL, and making the
 * sample fails whatever the operation returns.
 */
uint8_t *gc_sample_column(struct gc_sample *sample, int column, size_t size);
uint8_t *gc_sample_shared(struct gc_sample *sample, int column, size_t size);
uint8_t *gc_sample_ragged(struct gc_sample *sample, int column, size_t (*size_of)(size_t item));

/* Release the sample even if this fails. */
GC_CHECKED gc_status gc_sample_make(struct gc_sample *sample, const struct gc_operation *operation,
                                    size_t count, bool for_speed);

/*
 * After `device` has run the sample: has the CPU do every `stride`th item too, and fails unless the
 * verdicts and outputs agree.
 */
GC_CHECKED gc_status gc_sample_verify(const struct gc_sample *sample,
                                      const struct gc_device *device, struct gc_device *cpu,
                                      size_t stride);

void gc_sample_release(struct gc_sample *sample);

#endif
