/* Jobs whose spans are in device memory already, on a caller's stream. For struct gc_backend. */
#ifndef GC_CUDA_RESIDENT_H
#define GC_CUDA_RESIDENT_H

#include "kernels/job/backend.h"

GC_CHECKED gc_status gc_cuda_locate(unsigned *index, const void *memory, size_t size);
GC_CHECKED gc_status gc_cuda_wait_for_stream(struct gc_device *device, void *stream);
GC_CHECKED gc_status gc_cuda_check_stream(struct gc_device *device, void *stream);
GC_CHECKED gc_status gc_cuda_enqueue(struct gc_device *device, const struct gc_job *job,
                                     void *stream);

#endif
