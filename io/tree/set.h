/* A set of files or names, at 16 bytes each however long the name. */
#ifndef GC_TREE_SET_H
#define GC_TREE_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "kernels/base/status.h"

struct gc_id {
    uint64_t high, low; /* `high` is never 0 */
};

/* Zeroed, it is empty. Many threads may read one while none adds. */
struct gc_set {
    struct gc_id *slots;
    size_t count, capacity;
};

struct gc_id gc_id_of_file(const struct stat *file);

/* A digest of the first `length` bytes of `name`. */
GC_CHECKED gc_status gc_id_of_name(struct gc_id *id, const char *name, size_t length);

bool gc_id_equals(struct gc_id a, struct gc_id b);

bool gc_set_has(const struct gc_set *set, struct gc_id id);
GC_CHECKED gc_status gc_set_add(struct gc_set *set, struct gc_id id);
void gc_set_clear(struct gc_set *set);

#endif
