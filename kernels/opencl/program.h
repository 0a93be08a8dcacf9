/* A module's kernels, built for one device. */
#ifndef GC_OPENCL_PROGRAM_H
#define GC_OPENCL_PROGRAM_H

#include "kernels/gpu/gpu.h"
#include "kernels/opencl/api.h"

/* What a build depends on. */
struct gc_opencl_target {
    cl_context context;
    cl_device_id device;
    char name[256], version[256], driver[256];
    size_t most_threads;
    unsigned copies;
    bool takes_ptx; /* an NVIDIA card with all the PTX instructions of dialect.h */
};

/* It starts zeroed. */
struct gc_opencl_program {
    cl_program program;
    struct gc_gpu_kernel kernels[GC_KERNEL_COUNT];
    unsigned threads; /* in a work-group of `program`; kernels made earlier may have more */
};

/* Makes program->kernels[name], from the cache or from source, unless it is there already. */
GC_CHECKED gc_status gc_opencl_build(struct gc_opencl_program *program,
                                     const struct gc_opencl_target *target,
                                     const struct gc_module *module, enum gc_kernel name);

void gc_opencl_release(struct gc_opencl_program *program);

#endif
