#include "kernels/base/dynamic.h"

#include <dlfcn.h>
#include <string.h>

static gc_status load(const struct gc_dynamic *library)
{
    void *handle = dlopen(library->file, RTLD_LAZY | RTLD_LOCAL);

    if (!handle)
        return gc_fail(GC_ERR_UNAVAILABLE, "this needs %s: %s", library->file, dlerror());
    for (const struct gc_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address)
            return gc_fail(GC_ERR_UNAVAILABLE, "%s lacks %s", library->file, symbol->name);
        memcpy(symbol->pointer, &address, sizeof address);
    }
    return GC_OK;
}

gc_status gc_dynamic_load(struct gc_dynamic *library)
{
    if (library->loaded)
        return GC_OK;
    pthread_mutex_lock(&library->lock);
    gc_status status = library->loaded ? GC_OK : load(library);
    library->loaded = status == GC_OK;
    pthread_mutex_unlock(&library->lock);
    return status;
}
