#include "io/tree/set.h"

#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct gc_id gc_id_of_file(const struct stat *file)
{
    return (struct gc_id){~(uint64_t)file->st_dev, file->st_ino};
}

static EVP_MD *sha256; /* fetching it costs more than hashing a name */

static void fetch_sha256(void)
{
    sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
}

gc_status gc_id_of_name(struct gc_id *id, const char *name, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint8_t digest[EVP_MAX_MD_SIZE];

    pthread_once(&once, fetch_sha256);
    if (!sha256 || !EVP_Digest(name, length, digest, NULL, sha256, NULL))
        return gc_fail_libcrypto("cannot hash a file name");
    memcpy(id, digest, sizeof *id);
    id->high |= 1;
    return GC_OK;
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

bool gc_set_get(const struct gc_set *set, struct gc_id id, uint64_t *value)
{
    const struct gc_id *slot = set->count > 0 ? find(set, id) : NULL;

    if (!slot || !gc_id_is_set(*slot))
        return false;
    *value = set->values[slot - set->slots];
    return true;
}

static gc_status make_room(struct gc_set *set, bool with_values)
{
    if (set->count < set->capacity / 4 * 3)
        return GC_OK;

    size_t capacity = set->capacity ? 2 * set->capacity : 64;
    struct gc_set larger = {.slots = calloc(capacity, sizeof *larger.slots),
                            .values = with_values ? calloc(capacity, sizeof *larger.values) : NULL,
                            .count = set->count,
                            .capacity = capacity};
    if (!larger.slots || (with_values && !larger.values)) {
        gc_set_clear(&larger);
        return gc_fail_memory();
    }
    for (size_t i = 0; i < set->capacity; i++) {
        if (!gc_id_is_set(set->slots[i]))
            continue;
        struct gc_id *slot = find(&larger, set->slots[i]);
        *slot = set->slots[i];
        if (with_values)
            larger.values[slot - larger.slots] = set->values[i];
    }
    gc_set_clear(set);
    *set = larger;
    return GC_OK;
}

gc_status gc_set_add(struct gc_set *set, struct gc_id id)
{
    return gc_set_exchange(set, id, NULL);
}

gc_status gc_set_exchange(struct gc_set *set, struct gc_id id, uint64_t *value)
{
    gc_status status = make_room(set, value != NULL);
    if (status != GC_OK)
        return status;

    struct gc_id *slot = find(set, id);
    if (value) {
        uint64_t *kept = &set->values[slot - set->slots];
        uint64_t before = gc_id_is_set(*slot) ? *kept : *value;
        *kept = *value;
        *value = before;
    }
    set->count += !gc_id_is_set(*slot);
    *slot = id;
    return GC_OK;
}

void gc_set_clear(struct gc_set *set)
{
    free(set->slots);
    free(set->values);
    *set = (struct gc_set){0};
}
