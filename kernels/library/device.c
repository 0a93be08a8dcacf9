/* CUDA device memory: finding the engine of the device that holds it. */
#include <stdlib.h>

#include "kernels/job/backend.h"
#include "kernels/library/library.h"

enum { ALIGNMENT = 16 };

/* The engine's lock is held. */
static gc_status find_engine(struct gc_engine **found, gpucrypt_engine *engine,
                             const struct gc_job *job)
{
    struct gc_engine_config config = {.backend = gc_cuda_backend.name, .threads = 1};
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
    status = gc_cuda_backend.locate(&config.device, job);
    if (status == GC_OK && !engine->cuda[config.device])
        status = gc_engine_open(&engine->cuda[config.device], &config);
    if (status == GC_OK)
        *found = engine->cuda[config.device];
    return status;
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

    struct gc_engine *found = NULL;
    pthread_mutex_lock(&engine->lock);
    status = find_engine(&found, engine, job);
    pthread_mutex_unlock(&engine->lock);
    if (status != GC_OK)
        return status;

    struct gc_device *device = gc_engine_device(found);
    status = device->backend->check_stream(device, stream); /* before the self-test, which blocks */
    if (status == GC_OK)
        status = gc_engine_admit(found, cipher, gc_key_direction(job->key));
    return status == GC_OK ? device->backend->enqueue(device, job, stream) : status;
}

gpucrypt_status gpucrypt_transform_cuda(gpucrypt_key *key, void *out, const void *in, size_t size,
                                        uint64_t offset, const void *previous, void *stream)
{
    struct gc_job job;
    gc_status status = gc_public_job(&job, key, out, in, size, offset, previous);
    return gc_public_status(status == GC_OK ? transform(key->engine, &job, stream) : status);
}
