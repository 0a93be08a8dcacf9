#include "io/archive/api.h"

#include "kernels/base/dynamic.h"

struct gc_libarchive_api gc_la;

gc_status gc_libarchive_load(void)
{
#define SYMBOL(name) {"archive_" #name, &gc_la.name},
    static const struct gc_symbol symbols[] = {{"archive_errno", &gc_la.error_number},
                                               GC_LIBARCHIVE_FUNCTIONS(SYMBOL){0}};
    static struct gc_dynamic library = {"libarchive.so.13", symbols, PTHREAD_MUTEX_INITIALIZER,
                                        false};

    return gc_dynamic_load(&library);
}

const char *gc_libarchive_failure(struct archive *archive)
{
    const char *text = gc_la.error_string(archive);

    return text ? text : "libarchive gives no reason";
}
