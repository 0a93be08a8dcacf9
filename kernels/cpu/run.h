/* The ways in which the CPU runs a job. Each sets the job's out_size. */
#ifndef GC_CPU_RUN_H
#define GC_CPU_RUN_H

#include "kernels/cpu/simd.h"
#include "kernels/key_state.h"

/* Any mode that libcrypto has. */
GC_CHECKED gc_status gc_cpu_run_libcrypto(struct gc_job *job);

/* age's chunks, through libcrypto. */
GC_CHECKED gc_status gc_cpu_run_sealed(struct gc_job *job);

/* Our ciphers in the chained modes. */
void gc_cpu_run_chained(struct gc_job *job, const struct gc_cpu_cipher *cipher);

/* Our ciphers in the parallel modes, for blocks of 2 and of 4 words. */
void gc_cpu_run_parallel_2(struct gc_job *job, const struct gc_cpu_cipher *cipher);
void gc_cpu_run_parallel_4(struct gc_job *job, const struct gc_cpu_cipher *cipher);

#endif
