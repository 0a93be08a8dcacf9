#include "kernels/operations/table.h"

#include <string.h>

const struct gc_operation *const gc_operations[] = {
#define GC_OPERATION(name, ...) &gc_operation_##name,
#define GC_SHARING(name) GC_OPERATION(name, 0)
#define GC_STEP(name, ...)
#include "kernels/catalogue/operations.h"
    NULL,
};

const struct gc_operation *gc_operation_find(const char *name)
{
    const struct gc_operation *const *each = gc_operations;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}
