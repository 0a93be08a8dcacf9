/* A set of files or names, at 16 bytes each however long the name. */
#ifndef GC_TREE_SET_H
#define GC_TREE_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "kernels/base/status.h"

struct gc_id {
    uint64_t high, low; /* `high` is 0 only in the zeroed one, which stands for none */
};

/* Zeroed, it is empty. Many threads may read one while none adds. */
struct gc_set {
    struct gc_id *slots;
    uint64_t *values; /* one for each slot, in a set that gc_set_exchange() fills */
    size_t count, capacity;
};

struct gc_id gc_id_of_file(const struct stat *file);

/* A digest of the first `length` bytes of `name`. */
GC_CHECKED gc_status gc_id_of_name(struct gc_id *id, const char *name, size_t length);

static inline bool gc_id_equals(struct gc_id a, struct gc_id b)
{
    return a.high == b.high && a.low == b.low;
}

static inline bool gc_id_is_set(struct gc_id id)
{
    return id.high != 0;
}

bool gc_set_has(const struct gc_set *set, struct gc_id id);
GC_CHECKED gc_status gc_set_add(struct gc_set *set, struct gc_id id);

/*
 * Adds `id` with *value, and if it was there already, sets *value to the one that it had. A set is
 * filled by this or by gc_set_add(), never by both.
 */
GC_CHECKED gc_status gc_set_exchange(struct gc_set *set, struct gc_id id, uint64_t *value);

/* For a set that gc_set_exchange() fills: sets *value only if `id` is there. */
bool gc_set_get(const struct gc_set *set, struct gc_id id, uint64_t *value);

void gc_set_clear(struct gc_set *set);

#endif
