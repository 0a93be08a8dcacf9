/*
 * These calls go to the driver, because the runtime's forms of them would create a context, which
 * takes hundreds of megabytes, on device 0 for a thread that has none.
 */
#include "kernels/cuda/context.h"

#include <cuda.h>
#include <dlfcn.h>

#include "kernels/base/numbers.h"

static __typeof__(cuCtxGetCurrent) *get_context;
static __typeof__(cuCtxSetCurrent) *set_context;
static __typeof__(cuPointerGetAttributes) *describe_pointer;
static __typeof__(cuThreadExchangeStreamCaptureMode) *exchange_capture_mode;

/* What the thread had before gc_cuda_enter(), and whether entering worked. */
static _Thread_local struct {
    CUcontext context;
    CUstreamCaptureMode capture_mode;
    bool relaxed;
    cudaError_t error;
} caller;

static void load(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!driver)
        return;
    get_context = dlsym(driver, "cuCtxGetCurrent");
    set_context = dlsym(driver, "cuCtxSetCurrent");
    describe_pointer = dlsym(driver, "cuPointerGetAttributes");
    exchange_capture_mode = dlsym(driver, "cuThreadExchangeStreamCaptureMode");
}

gc_status gc_cuda_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pthread_once(&once, load) != 0 || !get_context || !set_context || !describe_pointer ||
        !exchange_capture_mode)
        return gc_fail(GC_ERR_UNAVAILABLE, "cannot load libcuda.so.1");
    return GC_OK;
}

/*
 * In the default capture mode, a call such as cudaMalloc() fails while any thread is capturing a
 * graph, and invalidates that graph. In the relaxed mode it does neither.
 */
bool gc_cuda_enter(const struct gc_gpu *gpu)
{
    caller.capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    caller.relaxed = exchange_capture_mode(&caller.capture_mode) == CUDA_SUCCESS;
    if (get_context(&caller.context) != CUDA_SUCCESS)
        caller.context = NULL;
    caller.error = cudaSetDevice(((const struct gc_cuda *)gpu)->index);
    if (caller.error == cudaSuccess && !caller.relaxed) /* a driver may want a context first */
        caller.relaxed = exchange_capture_mode(&caller.capture_mode) == CUDA_SUCCESS;
    return caller.error == cudaSuccess;
}

cudaError_t gc_cuda_leave(cudaError_t result)
{
    bool restored = caller.relaxed && exchange_capture_mode(&caller.capture_mode) == CUDA_SUCCESS;
    restored &= set_context(caller.context) == CUDA_SUCCESS; /* NULL unbinds ours */
    if (caller.error != cudaSuccess)
        return caller.error;
    return result == cudaSuccess && !restored ? cudaErrorDeviceUninitialized : result;
}

gc_status gc_cuda_check(cudaError_t error, const char *doing)
{
    if (error == cudaSuccess)
        return GC_OK;
    return gc_fail(GC_ERR_DEVICE, "CUDA failed to %s: %s", doing, cudaGetErrorString(error));
}

int gc_cuda_device_of(const void *byte)
{
    unsigned type = 0, managed = 0;
    int device = -1;
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                       CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *answers[] = {&type, &managed, &device};

    CUresult result = describe_pointer(GC_COUNT(questions), questions, answers, (uintptr_t)byte);
    return result == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE && !managed ? device : -1;
}
