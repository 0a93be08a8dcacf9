#include "io/tree/set.h"

#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

struct gc_id gc_id_of_file(const struct stat *file)
{
    return (struct gc_id){~(uint64_t)file->st_dev, file->st_ino};
}

gc_status gc_id_of_name(struct gc_id *id, const char *name, size_t length)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];

    if (!SHA256((const uint8_t *)name, length, digest))
        return gc_fail_libcrypto("cannot hash a file name");
    memcpy(id, digest, sizeof *id);
    id->high |= 1;
    return GC_OK;
}

bool gc_id_equals(struct gc_id a, struct gc_id b)
{
    return a.high == b.high && a.low == b.low;
}

/* Its slot, or the free one where it belongs. The products scatter runs of inode numbers. */
static struct gc_id *find(const struct gc_set *set, struct gc_id id)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    size_t at = (id.high * golden + id.low) * golden >> (64 - __builtin_ctzl(set->capacity));

    while (set->slots[at].high != 0 && !gc_id_equals(set->slots[at], id))
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

bool gc_set_has(const struct gc_set *set, struct gc_id id)
{
    return set->count > 0 && find(set, id)->high != 0;
}

static gc_status grow(struct gc_set *set)
{
    struct gc_set larger = {.count = set->count,
                            .capacity = set->capacity ? 2 * set->capacity : 64};

    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return gc_fail_memory();
    for (size_t i = 0; i < set->capacity; i++)
        if (set->slots[i].high != 0)
            *find(&larger, set->slots[i]) = set->slots[i];
    free(set->slots);
    *set = larger;
    return GC_OK;
}

gc_status gc_set_add(struct gc_set *set, struct gc_id id)
{
    gc_status status = set->count < set->capacity / 4 * 3 ? GC_OK : grow(set);
    if (status != GC_OK)
        return status;

    struct gc_id *slot = find(set, id);
    set->count += slot->high == 0;
    *slot = id;
    return GC_OK;
}

void gc_set_clear(struct gc_set *set)
{
    free(set->slots);
    *set = (struct gc_set){0};
}
