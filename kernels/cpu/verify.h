/* Authenticating a chunk without decrypting it. */
#ifndef GC_CPU_VERIFY_H
#define GC_CPU_VERIFY_H

#include "kernels/job/job.h"

/* Checks the tag of a job that would open one well-formed chunk. It does not use job->out. */
GC_CHECKED gc_status gc_cpu_verify_chunk(const struct gc_job *job);

#endif
