/* What a launch needs besides its data: the key on the device, and the size of the grid. */
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/gpu/lane.h"
#include "pinned/secret.h"

enum {
    LEAST_BATCHES = 4,   /* for each thread, or filling the tables would be most of the work */
    GROUPS_PER_UNIT = 24 /* many a number of resident groups divides it */
};

struct key_copy {
    struct gc_key_copy copy;
    void *schedule;
    struct gc_lane *wiper; /* NULL if any lane will do */
};

static void destroy_copy(struct gc_key_copy *copy)
{
    struct gc_gpu *gpu = copy->owner;
    struct gc_lane *lane = ((struct key_copy *)copy)->wiper;
    if (!lane && gc_lane_take(gpu, &lane, 0) != GC_OK)
        lane = NULL;
    gc_lane_wipe(gpu, lane, ((struct key_copy *)copy)->schedule, sizeof(struct gc_schedule));
    gc_lane_give_back(gpu, lane);
    free(copy);
}

/* Goes through our pinned memory: from any other, the driver would make a copy of its own. */
static gc_status upload(struct gc_gpu *gpu, void *to, const struct gc_schedule *schedule)
{
    struct gc_lane *lane = NULL;
    gc_status status = gc_lane_take(gpu, &lane, 0);
    if (status == GC_OK)
        status = gc_lane_stage(gpu, lane, sizeof *schedule);
    if (status == GC_OK) {
        memcpy(lane->staging, schedule, sizeof *schedule);
        status = gpu->driver->upload(gpu, lane->stream, to, lane->staging, sizeof *schedule);
        if (status == GC_OK)
            status = gpu->driver->wait(gpu, lane->stream);
        gc_wipe(lane->staging, sizeof *schedule);
    }
    gc_lane_give_back(gpu, lane);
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

gc_status gc_gpu_prepare(struct gc_gpu *gpu, struct gc_gpu_call *call, const struct gc_job *job)
{
    struct gc_key *key = job->key;
    struct key_copy *copy;
    *call = (struct gc_gpu_call){
        .primitive = key->cipher->primitive, .kernel = key->kernel, .launch = gc_job_launch(job)};

    gc_key_schedule(key);
    pthread_mutex_lock(&key->lock);
    gc_status status = find_copy(gpu, key, &copy);
    if (status == GC_OK)
        call->schedule = copy->schedule;
    pthread_mutex_unlock(&key->lock);
    return status;
}

gc_status gc_gpu_wiping_stream(struct gc_gpu *gpu, struct gc_key *key, void **stream)
{
    struct key_copy *copy;

    gc_key_schedule(key);
    pthread_mutex_lock(&key->lock);
    gc_status status = find_copy(gpu, key, &copy);
    if (status == GC_OK && !copy->wiper)
        status = gc_lane_take(gpu, &copy->wiper, 0);
    if (status == GC_OK)
        *stream = copy->wiper->stream;
    pthread_mutex_unlock(&key->lock);
    return status;
}

unsigned gc_gpu_copies(size_t local_memory, const struct gc_engine_config *config)
{
    if (config->local_memory)
        local_memory = gc_min(local_memory, config->local_memory);
    if (local_memory >= GC_TABLES_SIZE(GC_WIDE_COPIES) + sizeof(gc_u32[GC_MAX_KEY_WORDS]))
        return GC_WIDE_COPIES;
    unsigned copies = GC_NARROW_COPIES;
    while (copies > 0 && GC_TABLES_SIZE(copies) >= local_memory) /* compilers keep a few bytes */
        copies /= 2;
    return copies;
}

unsigned gc_gpu_groups(const struct gc_gpu *gpu, const struct gc_gpu_call *call, unsigned threads)
{
    const struct gc_primitive *primitive = call->primitive;
    bool sealed = call->kernel == GC_KERNEL_SEAL || call->kernel == GC_KERNEL_OPEN;
    bool alone = primitive->uses_tables && gpu->copies == GC_WIDE_COPIES; /* fills its unit */
    size_t share = sealed ? GC_SEALED_CHUNK_SIZE
                          : LEAST_BATCHES * threads * primitive->batch * primitive->block_size;

    return gc_min(gc_max(gc_units(call->launch.size, share), 1),
                  gpu->compute_units * (alone ? 1 : GROUPS_PER_UNIT));
}
