#include "kernels/opencl/api.h"

#include <dlfcn.h>
#include <pthread.h>

struct gc_opencl_api gc_cl;

static gc_status find_functions(void)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return gc_fail(GC_ERR_UNAVAILABLE, "no OpenCL library: %s", dlerror());

#define FIND(name)                                                   \
    gc_cl.name = (__typeof__(gc_cl.name))dlsym(library, "cl" #name); \
    if (!gc_cl.name)                                                 \
        return gc_fail(GC_ERR_UNAVAILABLE, "the OpenCL library lacks cl" #name);
    GC_OPENCL_FUNCTIONS(FIND)
    return GC_OK;
}

static struct gc_outcome outcome;

static void load(void)
{
    gc_outcome_save(&outcome, find_functions());
}

gc_status gc_opencl_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return gc_outcome_restore(&outcome);
}
