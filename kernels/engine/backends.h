/* The back ends that an engine can use. */
#ifndef GC_BACKENDS_H
#define GC_BACKENDS_H

#include "kernels/job/backend.h"

/* "auto", "cpu", the names of the GPU back ends, and NULL. */
extern const char *const gc_backend_names[];

/* The back ends other than the CPU, in the order that "auto" tries them, and then NULL. */
extern const struct gc_backend *const gc_gpu_backends[];

#endif
