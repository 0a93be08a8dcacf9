/*
 * A job under an AEAD whose plaintext stays in device memory: only ciphertext crosses the bus. The
 * calls queue their work, so that a thread can read or write one job's file while another runs.
 *
 *   opening:  fill `ciphertext`; open; copy_out for each piece; finish
 *   sealing:  copy_in or upload for each piece; seal; finish; take `ciphertext`
 */
#ifndef GC_DEVICE_JOB_H
#define GC_DEVICE_JOB_H

#include "kernels/job/backend.h"

/* Releasing a zeroed one is harmless. */
struct gc_device_job {
    struct gc_job job;   /* the caller sets all but the spans' addresses before open or seal */
    uint8_t *ciphertext; /* pinned; NULL until the job is reserved */

    /* private to device_job.c */
    struct gc_gpu *gpu;
    struct gc_slot *slot;
    bool launched;
};

/* Some bytes of a caller's memory, and where they lie in a job's plaintext. */
struct gc_piece {
    void *memory; /* a pointer, or the driver's handle of a buffer */
    size_t skip;  /* the bytes of that memory before the piece */
    size_t at, size;
};

/* Takes buffers on a GPU that has passed its self-test, for up to `size` bytes of ciphertext. */
GC_CHECKED gc_status gc_device_job_reserve(struct gc_device_job *job, struct gc_device *device,
                                           size_t size);

/* Waits for anything that is still queued. Returns `status`, with its text, if that is a failure.
 */
gc_status gc_device_job_release(struct gc_device_job *job, gc_status status);

/* A chunk that fails is zeroed before it can be copied out. */
GC_CHECKED gc_status gc_device_job_open(struct gc_device_job *job);
GC_CHECKED gc_status gc_device_job_copy_out(struct gc_device_job *job, struct gc_piece piece);

GC_CHECKED gc_status gc_device_job_copy_in(struct gc_device_job *job, struct gc_piece piece);
GC_CHECKED gc_status gc_device_job_seal(struct gc_device_job *job);

/* As copy_in for host memory. It waits for the copy. */
GC_CHECKED gc_status gc_device_job_upload(struct gc_device_job *job, struct gc_piece piece);

/* Waits for the queue. After open or seal, it sets job.out_size, and may give GC_ERR_AUTH. */
GC_CHECKED gc_status gc_device_job_finish(struct gc_device_job *job);

#endif
