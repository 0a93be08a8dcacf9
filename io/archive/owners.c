#include "io/archive/owners.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RECORD_SIZE = 16 << 20 }; /* a group's record lists all of its users */

void gc_owners_init(struct gc_owners *owners, bool numeric)
{
    *owners = (struct gc_owners){.lock = PTHREAD_MUTEX_INITIALIZER, .numeric = numeric};
}

static void complete(struct gc_owner *owner, const char *name, uint32_t id)
{
    if (*owner->name)
        owner->id = id;
    else if (strlen(name) < sizeof owner->name)
        memcpy(owner->name, name, strlen(name) + 1);
}

static int look_up_user(struct gc_owner *owner, char *buffer, size_t size)
{
    struct passwd record, *found;
    int error = *owner->name ? getpwnam_r(owner->name, &record, buffer, size, &found)
                             : getpwuid_r(owner->id, &record, buffer, size, &found);

    if (found)
        complete(owner, found->pw_name, found->pw_uid);
    return error;
}

static int look_up_group(struct gc_owner *owner, char *buffer, size_t size)
{
    struct group record, *found;
    int error = *owner->name ? getgrnam_r(owner->name, &record, buffer, size, &found)
                             : getgrgid_r(owner->id, &record, buffer, size, &found);

    if (found)
        complete(owner, found->gr_name, found->gr_gid);
    return error;
}

/* Finds the number if the owner has a name, and otherwise the name. A failure changes nothing. */
static void look_up(struct gc_owner *owner, enum gc_owner_kind kind)
{
    int error = ERANGE;

    for (size_t size = 4096; error == ERANGE && size <= MAX_RECORD_SIZE; size *= 8) {
        char *buffer = malloc(size);
        if (!buffer)
            return;
        error = (kind == GC_OWNER_USER ? look_up_user : look_up_group)(owner, buffer, size);
        free(buffer);
    }
}

void gc_owner_name(struct gc_owners *owners, enum gc_owner_kind kind, uint32_t id,
                   char name[GC_OWNER_NAME_SIZE])
{
    struct gc_owner *owner = &owners->kept[kind][id % GC_OWNERS_KEPT];

    pthread_mutex_lock(&owners->lock);
    if (!owners->numeric && !(owner->is_set && owner->id == id)) {
        *owner = (struct gc_owner){.is_set = true, .id = id};
        look_up(owner, kind);
    }
    memcpy(name, owner->name, sizeof owner->name);
    pthread_mutex_unlock(&owners->lock);
}

uint32_t gc_owner_id(struct gc_owners *owners, enum gc_owner_kind kind, const char *name,
                     uint32_t stored)
{
    struct gc_owner *owner = &owners->kept[kind][stored % GC_OWNERS_KEPT];

    if (owners->numeric || !*name || strlen(name) >= sizeof owner->name)
        return stored;
    pthread_mutex_lock(&owners->lock);
    if (strcmp(owner->name, name) != 0) {
        owner->id = GC_NO_OWNER;
        memcpy(owner->name, name, strlen(name) + 1);
        look_up(owner, kind);
    }
    uint32_t id = owner->id;
    pthread_mutex_unlock(&owners->lock);
    return id == GC_NO_OWNER ? stored : id;
}
