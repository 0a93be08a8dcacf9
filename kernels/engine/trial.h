/* What "auto" measures on the start of a job, in seconds per byte: the best of a few tries. */
#ifndef GC_TRIAL_H
#define GC_TRIAL_H

#include "kernels/job/backend.h"

/* Copying the input from memory to the cache. */
double gc_trial_copy(const struct gc_job *job);

/* The cipher alone, with its data in the cache; 0 if it fails. It writes to job->out. */
double gc_trial_cipher(struct gc_device *cpu, const struct gc_job *job);

#endif
