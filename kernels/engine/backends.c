/* The tables have a file to themselves, so that a test can link its own in their place. */
#include "kernels/engine/backends.h"

#ifndef GC_HAVE_CUDA
static gc_status count_no_cuda(struct gc_device_count *available)
{
    (void)available;
    return gc_fail(GC_ERR_UNAVAILABLE, "this gpucrypt was built without the CUDA toolkit");
}
const struct gc_backend gc_cuda_backend = {.name = "cuda", .count = count_no_cuda};
#endif

#ifndef GC_HAVE_OPENCL
static gc_status count_no_opencl(struct gc_device_count *available)
{
    (void)available;
    return gc_fail(GC_ERR_UNAVAILABLE, "this gpucrypt was built without the OpenCL headers");
}
const struct gc_backend gc_opencl_backend = {.name = "opencl", .count = count_no_opencl};
#endif

const struct gc_backend *const gc_gpu_backends[] = {&gc_cuda_backend, &gc_opencl_backend, NULL};
const char *const gc_backend_names[] = {"auto", "cpu", "cuda", "opencl", NULL};
