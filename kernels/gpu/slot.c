#include "kernels/gpu/slot.h"

#include <stdlib.h>
#include <unistd.h>

#include "kernels/base/numbers.h"

gc_status gc_gpu_start(struct gc_gpu *gpu)
{
    uint64_t ticket; /* random, since new device memory may hold another process's verdicts */
    if (getentropy(&ticket, sizeof ticket) != 0)
        return gc_fail_errno("cannot get random bytes");
    gpu->next_ticket = ticket;
    gpu->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gpu->pinner.context = gpu;
    gpu->device.pinner = &gpu->pinner;
    gpu->device.pool = gc_pool_create(&gpu->pinner);
    return gpu->device.pool ? GC_OK : gc_fail_memory();
}

void gc_slot_wipe(struct gc_gpu *gpu, struct gc_slot *slot, void *memory, size_t size)
{
    if (!memory)
        return;
    struct gc_outcome earlier; /* a failure here must not replace the text of the first */
    gc_outcome_save(&earlier, GC_ERR_DEVICE);
    if (slot && gpu->driver->zero(gpu, slot->queue, memory, size) == GC_OK)
        (void)gpu->driver->wait(gpu, slot->queue);
    gpu->driver->release(gpu, memory);
    gc_explain("%s", earlier.text);
}

static void drop_buffers(struct gc_gpu *gpu, struct gc_slot *slot)
{
    gc_slot_wipe(gpu, slot, slot->in, slot->size);
    gc_slot_wipe(gpu, slot, slot->out, slot->size);
    slot->in = slot->out = NULL;
    slot->size = 0;
}

static gc_status grow(struct gc_gpu *gpu, struct gc_slot *slot, size_t size)
{
    drop_buffers(gpu, slot);
    slot->size = gc_round_up(size, 128 * GC_KIB);
    gc_status status = gpu->driver->allocate(gpu, &slot->in, slot->size);
    if (status == GC_OK)
        status = gpu->driver->allocate(gpu, &slot->out, slot->size);
    if (status != GC_OK)
        drop_buffers(gpu, slot);
    return status;
}

/* The smallest idle slot that fits, or else the largest, so that few ever grow. NULL if none. */
static struct gc_slot *claim_idle(struct gc_gpu *gpu, size_t size)
{
    pthread_mutex_lock(&gpu->lock);
    struct gc_slot **best = &gpu->idle_slots;
    for (struct gc_slot **each = best; *each; each = &(*each)->next) {
        size_t has = (*each)->size, best_has = (*best)->size;
        if (best_has < size ? has > best_has : has >= size && has < best_has)
            best = each;
    }
    struct gc_slot *slot = *best;
    if (slot)
        *best = slot->next;
    pthread_mutex_unlock(&gpu->lock);
    return slot;
}

gc_status gc_slot_take(struct gc_gpu *gpu, struct gc_slot **taken, size_t size)
{
    struct gc_slot *slot = claim_idle(gpu, size);
    if (!slot) {
        slot = calloc(1, sizeof *slot);
        gc_status status = slot ? gpu->driver->open_queue(gpu, &slot->queue) : gc_fail_memory();
        if (status != GC_OK) {
            free(slot);
            return status;
        }
    }
    gc_status status = slot->size < size ? grow(gpu, slot, size) : GC_OK;
    if (status == GC_OK)
        *taken = slot;
    else
        gc_slot_give_back(gpu, slot);
    return status;
}

gc_status gc_slot_reserve_bounce(struct gc_gpu *gpu, struct gc_slot *slot, size_t size)
{
    if (slot->bounce && slot->bounce_size >= size)
        return GC_OK;
    gc_pool_put(gpu->device.pool, slot->bounce);
    slot->bounce_size = gc_round_up(size + 1, 128 * GC_KIB);
    slot->bounce = gc_pool_get(gpu->device.pool, slot->bounce_size);
    return slot->bounce ? GC_OK : gc_fail_memory();
}

static void drop_scratch(struct gc_gpu *gpu, struct gc_slot *slot)
{
    gc_slot_wipe(gpu, slot, slot->scratch, slot->scratch_size);
    slot->scratch = NULL;
    slot->scratch_size = 0;
}

gc_status gc_slot_reserve_scratch(struct gc_gpu *gpu, struct gc_slot *slot, size_t size)
{
    if (slot->scratch_size >= size)
        return GC_OK;
    drop_scratch(gpu, slot);
    size = gc_round_up(size, 128 * GC_KIB);
    gc_status status = gpu->driver->allocate(gpu, &slot->scratch, size);
    if (status == GC_OK)
        slot->scratch_size = size;
    return status;
}

gc_status gc_slot_wait(struct gc_gpu *gpu, struct gc_slot *slot, gc_status earlier)
{
    if (earlier == GC_OK)
        return gpu->driver->wait(gpu, slot->queue);
    struct gc_outcome outcome;
    gc_outcome_save(&outcome, earlier);
    (void)gpu->driver->wait(gpu, slot->queue);
    return gc_outcome_restore(&outcome);
}

void gc_slot_give_back(struct gc_gpu *gpu, struct gc_slot *slot)
{
    if (!slot)
        return;
    pthread_mutex_lock(&gpu->lock);
    slot->next = gpu->idle_slots;
    gpu->idle_slots = slot;
    pthread_mutex_unlock(&gpu->lock);
}

void gc_gpu_stop(struct gc_gpu *gpu)
{
    while (gpu->idle_slots) {
        struct gc_slot *slot = gpu->idle_slots;
        gpu->idle_slots = slot->next;
        drop_buffers(gpu, slot);
        drop_scratch(gpu, slot);
        gc_verdicts_release(gpu, &slot->verdicts);
        gc_pool_put(gpu->device.pool, slot->bounce);
        gpu->driver->close_queue(gpu, slot->queue);
        free(slot);
    }
    gc_pool_destroy(gpu->device.pool);
}
