/* The payload of an age file that holds keys. */
#ifndef GC_AGE_SEALED_KEY_H
#define GC_AGE_SEALED_KEY_H

#include "kernels/job/job.h"

/* Runs the job on the CPU, so that the keys never reach device memory. A failure names the file. */
GC_CHECKED gc_status gc_age_decrypt_key_file(struct gc_job *job, const char *name);

#endif
