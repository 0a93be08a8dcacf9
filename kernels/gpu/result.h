/* What a kernel leaves in device memory, and how that becomes a job's output. */
#ifndef GC_RESULT_H
#define GC_RESULT_H

#include "kernels/job/job.h"

/* The bytes to fetch from the device. When opening, a verdict on each chunk comes with them. */
size_t gc_result_size(const struct gc_job *job);

/* The size of a buffer that can hold either the input or the result, in whole blocks. */
size_t gc_result_room(const struct gc_job *job);

/* Copies a result to the job's output, up to the first chunk that failed. */
GC_CHECKED gc_status gc_result_deliver(struct gc_job *job, const uint8_t *result);

#endif
