/* OpenCL 1.2, found at run time, so that the program also starts where there is none. */
#ifndef GC_OPENCL_API_H
#define GC_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "kernels/base/status.h"

/* clang-format off */
#define GC_OPENCL_FUNCTIONS(X) \
    X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel) \
    X(CreateProgramWithBinary) X(CreateProgramWithSource) X(EnqueueCopyBuffer) \
    X(EnqueueFillBuffer) \
    X(EnqueueMapBuffer) X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueUnmapMemObject) \
    X(EnqueueWriteBuffer) X(Finish) X(Flush) X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo) \
    X(GetKernelWorkGroupInfo) X(GetPlatformIDs) X(GetProgramBuildInfo) X(GetProgramInfo) \
    X(ReleaseCommandQueue) X(ReleaseContext) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseMemObject) \
    X(ReleaseProgram) X(SetKernelArg) X(WaitForEvents)
/* clang-format on */

/* gc_cl.Finish() is clFinish(), once gc_opencl_load() has succeeded. */
extern struct gc_opencl_api {
#define MEMBER(name) __typeof__(cl##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    GC_OPENCL_FUNCTIONS(MEMBER)
#undef MEMBER
} gc_cl;

GC_CHECKED gc_status gc_opencl_load(void);

static inline gc_status gc_opencl_check(cl_int error, const char *doing)
{
    if (error == CL_SUCCESS)
        return GC_OK;
    return gc_fail(GC_ERR_DEVICE, "OpenCL failed to %s: error %d", doing, error);
}

#endif
