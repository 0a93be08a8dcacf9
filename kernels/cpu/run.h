/* The ways in which the CPU runs a job. Each sets the job's out_size. */
#ifndef GC_CPU_RUN_H
#define GC_CPU_RUN_H

#include "kernels/cpu/simd.h"
#include "kernels/job/key_state.h"

/* Picks one of those below. */
GC_CHECKED gc_status gc_cpu_run(struct gc_job *job, enum gc_simd level);

/* Any mode that libcrypto has. */
GC_CHECKED gc_status gc_cpu_run_libcrypto(struct gc_job *job);

/* An AEAD's chunks, through libcrypto. */
GC_CHECKED gc_status gc_cpu_run_aead(struct gc_job *job);

/* Our ciphers in the chained modes. */
void gc_cpu_run_chained(struct gc_job *job, const struct gc_cpu_cipher *cipher);

/* Our ciphers in the parallel modes. */
typedef void gc_parallel_function(struct gc_job *job, const struct gc_cpu_cipher *cipher);
gc_parallel_function *gc_simd_parallel(size_t block_size, enum gc_simd level);

#endif
