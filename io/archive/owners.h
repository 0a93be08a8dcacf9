/* Users and groups by name and by number. Recent answers are kept, and all calls are thread-safe.
 */
#ifndef GC_OWNERS_H
#define GC_OWNERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum gc_owner_kind { GC_OWNER_USER, GC_OWNER_GROUP };
enum { GC_OWNER_NAME_SIZE = 256, GC_OWNERS_KEPT = 64 };

#define GC_NO_OWNER UINT32_MAX

/* One is used for names or for numbers, not both. */
struct gc_owners {
    pthread_mutex_t lock;
    bool numeric; /* look nothing up */
    struct gc_owner {
        bool is_set;
        uint32_t id;
        char name[GC_OWNER_NAME_SIZE];
    } kept[2][GC_OWNERS_KEPT];
};

void gc_owners_init(struct gc_owners *owners, bool numeric);

/* The name is empty if the number has none. */
void gc_owner_name(struct gc_owners *owners, enum gc_owner_kind kind, uint32_t id,
                   char name[GC_OWNER_NAME_SIZE]);

/* The number that the name has on this machine, or else `stored`. */
uint32_t gc_owner_id(struct gc_owners *owners, enum gc_owner_kind kind, const char *name,
                     uint32_t stored);

#endif
