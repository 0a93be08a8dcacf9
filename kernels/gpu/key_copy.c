#include "kernels/gpu/key_copy.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/gpu/slot.h"
#include "pinned/secret.h"

struct key_copy {
    struct gc_key_copy copy;
    void *schedule;
    struct gc_slot *wiper; /* NULL if any slot will do */
};

static void destroy_copy(struct gc_key_copy *copy)
{
    struct gc_gpu *gpu = copy->owner;
    struct gc_slot *slot = ((struct key_copy *)copy)->wiper;
    if (!slot && gc_slot_take(gpu, &slot, 0) != GC_OK)
        slot = NULL;
    gc_slot_wipe(gpu, slot, ((struct key_copy *)copy)->schedule, sizeof(struct gc_schedule));
    gc_slot_give_back(gpu, slot);
    free(copy);
}

/* Uses a bounce buffer: from pageable memory, the driver would make a copy that we cannot wipe. */
static gc_status upload(struct gc_gpu *gpu, void *to, const struct gc_schedule *schedule)
{
    struct gc_slot *slot = NULL;
    gc_status status = gc_slot_take(gpu, &slot, 0);
    if (status == GC_OK)
        status = gc_slot_reserve_bounce(gpu, slot, sizeof *schedule);
    if (status == GC_OK) {
        memcpy(slot->bounce, schedule, sizeof *schedule);
        status = gpu->driver->upload(gpu, slot->queue, to, 0, slot->bounce, sizeof *schedule);
        status = gc_slot_wait(gpu, slot, status);
        gc_wipe(slot->bounce, sizeof *schedule);
    }
    gc_slot_give_back(gpu, slot);
    return status;
}

/* The key's lock is held. */
static gc_status find_copy(struct gc_gpu *gpu, struct gc_key *key, struct key_copy **found)
{
    for (struct gc_key_copy *each = key->copies; each; each = each->next) {
        if (each->owner == gpu) {
            *found = (struct key_copy *)each;
            return GC_OK;
        }
    }

    struct key_copy *made = malloc(sizeof *made);
    if (!made)
        return gc_fail_memory();
    *made = (struct key_copy){.copy = {gpu, destroy_copy, key->copies}};
    gc_status status = gpu->driver->allocate(gpu, &made->schedule, sizeof key->schedule);
    if (status == GC_OK)
        status = upload(gpu, made->schedule, &key->schedule);
    if (status != GC_OK) {
        destroy_copy(&made->copy);
        return status;
    }
    key->copies = &made->copy;
    *found = made;
    return GC_OK;
}

gc_status gc_gpu_schedule(struct gc_gpu *gpu, struct gc_key *key, void **schedule)
{
    struct key_copy *copy;

    gc_key_schedule(key);
    pthread_mutex_lock(&key->lock);
    gc_status status = find_copy(gpu, key, &copy);
    if (status == GC_OK)
        *schedule = copy->schedule;
    pthread_mutex_unlock(&key->lock);
    return status;
}

gc_status gc_gpu_wiping_queue(struct gc_gpu *gpu, struct gc_key *key, void **queue)
{
    struct key_copy *copy;

    gc_key_schedule(key);
    pthread_mutex_lock(&key->lock);
    gc_status status = find_copy(gpu, key, &copy);
    if (status == GC_OK && !copy->wiper)
        status = gc_slot_take(gpu, &copy->wiper, 0);
    if (status == GC_OK)
        *queue = copy->wiper->queue;
    pthread_mutex_unlock(&key->lock);
    return status;
}
