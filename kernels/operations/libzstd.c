#include "kernels/operations/libzstd.h"

#include "kernels/base/dynamic.h"

struct gc_zstd_api gc_zstd;

gc_status gc_zstd_load(void)
{
#define SYMBOL(name) {"ZSTD_" #name, &gc_zstd.name},
    static const struct gc_symbol symbols[] = {GC_ZSTD_FUNCTIONS(SYMBOL){0}};
    static struct gc_dynamic library = {"libzstd.so.1", symbols, PTHREAD_MUTEX_INITIALIZER, false};

    return gc_dynamic_load(&library);
}

gc_status gc_zstd_check(size_t result, const char *name)
{
    if (!gc_zstd.isError(result))
        return GC_OK;
    if (gc_zstd.getErrorCode(result) == ZSTD_error_memory_allocation)
        return gc_fail_memory();
    return gc_fail(GC_ERR_FORMAT, "%s: zstd: %s", name, gc_zstd.getErrorName(result));
}
