/* Host memory. To the engine's jobs this adds offsets within a block, and work in place. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/library/library.h"
#include "pinned/secret.h"

enum {
    MOST_BLOCK_SIZE = 64,
    BOUNCE_SIZE = 1 << 20 /* fits a core's cache, yet is worth sending to a GPU */
};

/* Does the bytes before the first block boundary, and leaves `job` with the rest. */
static gc_status run_head(struct gc_engine *engine, struct gc_job *job)
{
    size_t unit = gc_key_framing(job->key)->in_unit, skip = job->offset % unit;
    size_t size = gc_min(unit - skip, job->in_size);
    uint8_t in[MOST_BLOCK_SIZE] = {0}, out[MOST_BLOCK_SIZE];
    if (skip == 0 || size == 0)
        return GC_OK;

    struct gc_job head = {
        .key = job->key, .offset = job->offset - skip, .in = in, .in_size = unit, .out = out};
    memcpy(in + skip, job->in, size);
    gc_status status = gc_engine_run(engine, &head);
    if (status == GC_OK)
        memcpy(job->out, out + skip, size);
    gc_wipe(in, sizeof in);
    gc_wipe(out, sizeof out);

    job->offset += size;
    job->in += size;
    job->in_size -= size;
    job->out += size;
    return status;
}

struct bounces {
    struct gc_engine *engine;
    struct gc_job slices[];
};

static gc_status bounce(void *context, uint64_t index)
{
    struct bounces *bounces = context;
    struct gc_job *slice = &bounces->slices[index];
    struct gc_pool *pool = gc_engine_pool(bounces->engine);

    uint8_t *copy = gc_pool_get(pool, BOUNCE_SIZE);
    if (!copy)
        return gc_fail_memory();
    slice->in = memcpy(copy, slice->in, slice->in_size);
    gc_status status = gc_engine_run(bounces->engine, slice);
    gc_pool_put(pool, copy);
    return status;
}

static gc_status run_in_place(struct gc_engine *engine, const struct gc_job *job)
{
    size_t count = gc_units(job->in_size, BOUNCE_SIZE);
    struct bounces *bounces = malloc(sizeof *bounces + count * sizeof *bounces->slices);
    if (!bounces)
        return gc_fail_memory();

    /* Every slice takes its copy of the block before it while that is still ciphertext. */
    bounces->engine = engine;
    for (size_t i = 0; i < count; i++)
        bounces->slices[i] = gc_job_slice(job, i * BOUNCE_SIZE, BOUNCE_SIZE);

    gc_status status = GC_OK;
    if (gc_key_framing(job->key)->chained)
        for (size_t i = 0; status == GC_OK && i < count; i++)
            status = bounce(bounces, i);
    else
        status = gc_workers_spread(gc_engine_workers(engine), count, bounce, bounces);
    free(bounces);
    return status;
}

static gc_status transform(gpucrypt_key *key, struct gc_job *job)
{
    struct gc_engine *engine = key->engine->host;
    enum gc_mode mode = gc_key_cipher(job->key)->mode;
    bool chained = gc_key_framing(job->key)->chained;

    if (chained && job->offset != key->position)
        return gc_fail(GC_ERR_ARGUMENT, "a chained key goes in order, and is at offset %" PRIu64,
                       key->position);
    gc_status status = mode == GC_MODE_CTR || mode == GC_MODE_CHACHA ? run_head(engine, job)
                                                                     : gc_public_check_offset(job);
    if (status != GC_OK || job->in_size == 0)
        return status;
    if (chained) /* also if it fails: the chain may have moved, so the piece cannot be redone */
        key->position += job->in_size;
    return job->in == job->out ? run_in_place(engine, job) : gc_engine_spread(engine, job);
}

gpucrypt_status gpucrypt_transform(gpucrypt_key *key, void *out, const void *in, size_t size,
                                   uint64_t offset, const void *previous)
{
    struct gc_job job;
    gc_status status = gc_public_job(&job, key, out, in, size, offset, previous);
    return gc_public_status(status == GC_OK ? transform(key, &job) : status);
}
