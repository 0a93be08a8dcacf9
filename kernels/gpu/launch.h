/* The steps of a job whose data is in device memory: launch, wait for the queue, conclude. */
#ifndef GC_GPU_LAUNCH_H
#define GC_GPU_LAUNCH_H

#include "kernels/gpu/verdicts.h"

/* The size of a device buffer that can hold the job's input or its output, in whole blocks. */
size_t gc_gpu_job_room(const struct gc_job *job);

/*
 * Queues the job's kernel, on `in` and `out` in place of the job's own spans. With no `in`, a
 * counter mode writes its keystream. Only a job that opens chunks needs `verdicts`, whose copy to
 * the host is queued too; a chunk that fails is zeroed in `out`.
 */
GC_CHECKED gc_status gc_gpu_launch_job(struct gc_gpu *gpu, void *queue, const struct gc_job *job,
                                       void *out, void *in, struct gc_verdicts *verdicts);

/* Sets the job's out_size. If a chunk failed, that ends before it, and this gives GC_ERR_AUTH. */
GC_CHECKED gc_status gc_gpu_conclude_job(struct gc_job *job, const struct gc_verdicts *verdicts);

#endif
