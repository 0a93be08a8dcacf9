/* A module is the kernels that are compiled together, such as those of one cipher. */
#ifndef GC_MODULE_H
#define GC_MODULE_H

#include <stdbool.h>

/* Each GPU back end has a table of its code in this order. */
enum gc_module_id {
#define GC_CIPHER(file, ...) GC_MODULE_##file,
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
#define GC_BATCH_MODULE(name, ...) GC_BATCH_MODULE_##name,
#include "kernels/catalogue/batch_modules.h"
    GC_MODULE_COUNT
};

struct gc_module {
    enum gc_module_id id;
    unsigned group_size; /* the threads that it wants in a group */
    bool uses_tables;    /* in local memory */
};

#define GC_BATCH_MODULE(name, ...) extern const struct gc_module gc_module_##name;
#include "kernels/catalogue/batch_modules.h"

#endif
