#include "kernels/gpu/lane.h"

#include <stdlib.h>

#include "kernels/base/numbers.h"

gc_status gc_gpu_start(struct gc_gpu *gpu)
{
    gpu->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gpu->pinner.context = gpu;
    gpu->device.pinner = &gpu->pinner;
    gpu->device.pool = gc_pool_create(&gpu->pinner);
    return gpu->device.pool ? GC_OK : gc_fail_memory();
}

void gc_lane_wipe(struct gc_gpu *gpu, struct gc_lane *lane, void *memory, size_t size)
{
    if (!memory)
        return;
    struct gc_outcome earlier; /* this is clean-up: a dead device must not hide why it died */
    gc_outcome_save(&earlier, GC_ERR_DEVICE);
    if (lane && gpu->driver->zero(gpu, lane->stream, memory, size) == GC_OK)
        (void)gpu->driver->wait(gpu, lane->stream);
    gpu->driver->release(gpu, memory);
    gc_explain("%s", earlier.text);
}

static void drop_buffers(struct gc_gpu *gpu, struct gc_lane *lane)
{
    gc_lane_wipe(gpu, lane, lane->in, lane->size);
    gc_lane_wipe(gpu, lane, lane->out, lane->size);
    lane->in = lane->out = NULL;
    lane->size = 0;
}

static gc_status grow(struct gc_gpu *gpu, struct gc_lane *lane, size_t size)
{
    drop_buffers(gpu, lane);
    lane->size = gc_round_up(size, 128 * GC_KIB);
    gc_status status = gpu->driver->allocate(gpu, &lane->in, lane->size);
    if (status == GC_OK)
        status = gpu->driver->allocate(gpu, &lane->out, lane->size);
    if (status != GC_OK)
        drop_buffers(gpu, lane);
    return status;
}

/* The smallest that fits, or else the largest, so that few lanes ever grow. NULL if none. */
static struct gc_lane *claim_idle(struct gc_gpu *gpu, size_t size)
{
    pthread_mutex_lock(&gpu->lock);
    struct gc_lane **best = &gpu->idle_lanes;
    for (struct gc_lane **each = best; *each; each = &(*each)->next) {
        size_t has = (*each)->size, best_has = (*best)->size;
        if (best_has < size ? has > best_has : has >= size && has < best_has)
            best = each;
    }
    struct gc_lane *lane = *best;
    if (lane)
        *best = lane->next;
    pthread_mutex_unlock(&gpu->lock);
    return lane;
}

gc_status gc_lane_take(struct gc_gpu *gpu, struct gc_lane **taken, size_t size)
{
    struct gc_lane *lane = claim_idle(gpu, size);
    if (!lane) {
        lane = calloc(1, sizeof *lane);
        gc_status status = lane ? gpu->driver->open_stream(gpu, &lane->stream) : gc_fail_memory();
        if (status != GC_OK) {
            free(lane);
            return status;
        }
    }
    gc_status status = lane->size < size ? grow(gpu, lane, size) : GC_OK;
    if (status == GC_OK)
        *taken = lane;
    else
        gc_lane_give_back(gpu, lane);
    return status;
}

gc_status gc_lane_stage(struct gc_gpu *gpu, struct gc_lane *lane, size_t size)
{
    if (lane->staging && lane->staging_size >= size)
        return GC_OK;
    gc_pool_put(gpu->device.pool, lane->staging);
    lane->staging_size = gc_round_up(size + 1, 128 * GC_KIB);
    lane->staging = gc_pool_get(gpu->device.pool, lane->staging_size);
    return lane->staging ? GC_OK : gc_fail_memory();
}

void gc_lane_give_back(struct gc_gpu *gpu, struct gc_lane *lane)
{
    if (!lane)
        return;
    pthread_mutex_lock(&gpu->lock);
    lane->next = gpu->idle_lanes;
    gpu->idle_lanes = lane;
    pthread_mutex_unlock(&gpu->lock);
}

void gc_gpu_stop(struct gc_gpu *gpu)
{
    while (gpu->idle_lanes) {
        struct gc_lane *lane = gpu->idle_lanes;
        gpu->idle_lanes = lane->next;
        drop_buffers(gpu, lane);
        gc_pool_put(gpu->device.pool, lane->staging);
        gpu->driver->close_stream(gpu, lane->stream);
        free(lane);
    }
    gc_pool_destroy(gpu->device.pool);
}
