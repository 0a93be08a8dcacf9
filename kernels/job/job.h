/* A chunk is a pure job: its output depends on nothing but what this struct holds. */
#ifndef GC_JOB_H
#define GC_JOB_H

#include "kernels/job/key.h"

struct gc_job {
    struct gc_key *key;
    uint64_t offset; /* of `in` within the stream; a multiple of the key's in_unit */
    bool last;       /* nothing follows it */

    /* The spans may be unaligned, but never overlap: a failed job can be done again. */
    const uint8_t *in;
    size_t in_size;
    uint8_t *out; /* has room for gc_key_output_size(key, in_size) */

    /* The input block before `in`, if the key feeds back. At offset 0 the IV takes its place. */
    uint8_t previous[GC_MAX_IV_SIZE];

    /*
     * The result: how much of `out` is good. After GC_ERR_AUTH that is the chunks before the first
     * bad one, and no unverified byte has been written.
     */
    size_t out_size;
};

/* The part of `job` that starts `at` bytes in, a multiple of in_unit, and has at most `size`. */
struct gc_job gc_job_slice(const struct gc_job *job, size_t at, size_t size);

/* The IV that would give this job's output if the stream began with it. */
void gc_job_iv(const struct gc_job *job, uint8_t iv[GC_MAX_IV_SIZE]);

/* The out_size that the job has if it succeeds. For key wrap, at most. */
size_t gc_job_output_size(const struct gc_job *job);

/* How many chunks a job under an AEAD seals or opens. */
uint64_t gc_job_chunk_count(const struct gc_job *job);

/* Reports the sealed chunk that follows the job's good output. Returns GC_ERR_AUTH. */
GC_CHECKED gc_status gc_job_reject(const struct gc_job *job);

#endif
