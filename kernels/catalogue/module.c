#include "kernels/catalogue/module.h"

#define GC_BATCH_MODULE(name, file, threads, tables, variant) \
    const struct gc_module gc_module_##name = {GC_BATCH_MODULE_##name, threads, tables};
#include "kernels/catalogue/batch_modules.h"
