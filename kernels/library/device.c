/* CUDA device memory: finding the engine of the device that holds it. */
#include <stdlib.h>

#include "kernels/job/backend.h"
#include "kernels/library/library.h"

enum { ALIGNMENT = 16 };

/* The engine's lock is held. */
static gc_status find_engine(struct gc_engine **found, gpucrypt_engine *engine, const void *memory,
                             size_t size)
{
    /* Its workers start only for a batch of several slices, which they pack side by side. */
    struct gc_engine_config config = {.backend = gc_cuda_backend.name,
                                      .threads = gc_workers_count(gc_engine_workers(engine->host))};
    gc_status status = GC_OK;

    if (!engine->cuda) {
        struct gc_device_count available;
        status = gc_cuda_backend.count(&available);
        if (status != GC_OK)
            return status;
        engine->cuda = calloc(available.devices, sizeof(struct gc_engine *));
        if (!engine->cuda)
            return gc_fail_memory();
        engine->cuda_count = available.devices;
    }
    status = gc_cuda_backend.locate(&config.device, memory, size);
    if (status == GC_OK && !engine->cuda[config.device])
        status = gc_engine_open(&engine->cuda[config.device], &config);
    if (status == GC_OK)
        *found = engine->cuda[config.device];
    return status;
}

gc_status gc_public_locate(struct gc_cuda_place *place, gpucrypt_engine *engine, const char *what,
                           const void *memory, size_t size)
{
    struct gc_engine *found = NULL;

    if (size == 0)
        return GC_OK;
    pthread_mutex_lock(&engine->lock);
    gc_status status = find_engine(&found, engine, memory, size);
    pthread_mutex_unlock(&engine->lock);
    if (status != GC_OK)
        return status == GC_ERR_ARGUMENT ? gc_fail(status, "%s: %s", what, gc_failure()) : status;
    if (place->engine && place->engine != found)
        return gc_fail(GC_ERR_ARGUMENT, "the buffers lie on different devices");
    *place = (struct gc_cuda_place){found, gc_engine_device(found)};
    return GC_OK;
}

/* The stream is checked first, since a self-test would spoil a capture. */
static gc_status admit(const struct gc_cuda_place *place, const struct gc_key *key, void *stream)
{
    gc_status status = place->device->backend->check_stream(place->device, stream);

    return status == GC_OK
               ? gc_engine_admit(place->engine, gc_key_cipher(key), gc_key_direction(key))
               : status;
}

gc_status gc_public_follow_stream(const struct gc_cuda_place *place, const struct gc_key *key,
                                  void *stream)
{
    if (!place->device)
        return GC_OK;
    gc_status status = admit(place, key, stream);
    return status == GC_OK ? place->device->backend->wait_for_stream(place->device, stream)
                           : status;
}

static gc_status transform(gpucrypt_engine *engine, const struct gc_job *job, void *stream)
{
    const struct gc_cipher *cipher = gc_key_cipher(job->key);
    gc_status status = gc_public_check_offset(job);
    if (status != GC_OK || job->in_size == 0)
        return status;
    if (((uintptr_t)job->in | (uintptr_t)job->out) % ALIGNMENT != 0)
        return gc_fail(GC_ERR_ARGUMENT, "device memory must be aligned to %d bytes", ALIGNMENT);
    if (job->in == job->out && gc_key_framing(job->key)->feeds_back)
        return gc_fail(GC_ERR_ARGUMENT, "%s cannot work in place on a device", cipher->name);

    struct gc_cuda_place place = {0};
    status = gc_public_locate(&place, engine, "the input", job->in, job->in_size);
    if (status == GC_OK)
        status = gc_public_locate(&place, engine, "the output", job->out, job->in_size);
    if (status == GC_OK)
        status = admit(&place, job->key, stream);
    return status == GC_OK ? place.device->backend->enqueue(place.device, job, stream) : status;
}

gpucrypt_status gpucrypt_transform_cuda(gpucrypt_key *key, void *out, const void *in, size_t size,
                                        uint64_t offset, const void *previous, void *stream)
{
    struct gc_job job;
    gc_status status = gc_public_job(&job, key, out, in, size, offset, previous);
    return gc_public_status(status == GC_OK ? transform(key->engine, &job, stream) : status);
}
