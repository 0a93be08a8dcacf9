/* The operations of catalogue/operations.h, by name. */
#ifndef GC_OPERATIONS_TABLE_H
#define GC_OPERATIONS_TABLE_H

#include "kernels/job/operation.h"

/* Ends with NULL. */
extern const struct gc_operation *const gc_operations[];

/* NULL if there is none. */
const struct gc_operation *gc_operation_find(const char *name);

#endif
