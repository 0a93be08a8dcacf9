/* Creating and destroying engines, keys and pinned memory. */
#include <stdlib.h>
#include <unistd.h>

#include "kernels/job/backend.h"
#include "kernels/library/library.h"

bool gc_public_is_inherited(const gpucrypt_engine *engine)
{
    return engine->process != getpid();
}

gc_status gc_public_check_process(const gpucrypt_engine *engine)
{
    if (gc_public_is_inherited(engine))
        return gc_fail(GC_ERR_ARGUMENT,
                       "the engine was opened before fork(); open a new one in this process");
    return GC_OK;
}

gpucrypt_status gpucrypt_engine_open(gpucrypt_engine **engine, const char *backend, unsigned device,
                                     unsigned threads)
{
    if (!engine)
        return gc_public_status(gc_fail_null());
    *engine = NULL;
    gpucrypt_engine *made = malloc(sizeof *made);
    if (!made)
        return gc_public_status(gc_fail_memory());
    *made = (gpucrypt_engine){.process = getpid(), .lock = PTHREAD_MUTEX_INITIALIZER};

    struct gc_engine_config config = {.backend = backend, .device = device, .threads = threads};
    gc_status status = gc_engine_open(&made->host, &config);
    if (status == GC_OK)
        *engine = made;
    else
        free(made);
    return gc_public_status(status);
}

void gpucrypt_engine_close(gpucrypt_engine *engine)
{
    if (!engine || gc_public_is_inherited(engine))
        return;
    for (unsigned i = 0; i < engine->cuda_count; i++)
        gc_engine_close(engine->cuda[i]);
    gc_engine_close(engine->host);
    free(engine->cuda);
    free(engine);
}

gpucrypt_status gpucrypt_pinned_alloc(void **memory, gpucrypt_engine *engine, size_t size)
{
    if (memory)
        *memory = NULL;
    if (!memory || !engine)
        return gc_public_status(gc_fail_null());
    gc_status status = gc_public_check_process(engine);
    if (status != GC_OK)
        return gc_public_status(status);
    *memory = gc_pinned_alloc(gc_engine_device(engine->host)->pinner, size);
    return gc_public_status(*memory ? GC_OK : gc_fail_memory());
}

void gpucrypt_pinned_free(void *memory)
{
    gc_pinned_free(memory);
}

static gc_status find_cipher(const struct gc_cipher **cipher, const char *name, unsigned flags)
{
    if (flags & ~(GPUCRYPT_DECRYPT | GPUCRYPT_BITSLICED))
        return gc_fail(GC_ERR_ARGUMENT, "unknown flags");
    gc_status status = gc_cipher_find(cipher, name);
    if (status != GC_OK)
        return status;
    if ((*cipher)->mode == GC_MODE_NONE)
        return gc_fail(GC_ERR_ARGUMENT, "%s would encrypt nothing", name);
    if ((*cipher)->mode == GC_MODE_WRAP)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s: key wrap is not supported", (*cipher)->name);
    return flags & GPUCRYPT_BITSLICED ? gc_cipher_bitsliced(cipher) : GC_OK;
}

gpucrypt_status gpucrypt_key_create(gpucrypt_key **key, gpucrypt_engine *engine, const char *cipher,
                                    unsigned flags, const void *secret, size_t secret_size,
                                    const void *iv, size_t iv_size)
{
    enum gc_direction direction = flags & GPUCRYPT_DECRYPT ? GC_DECRYPT : GC_ENCRYPT;
    const struct gc_cipher *found;

    if (key)
        *key = NULL;
    if (!key || !engine || !cipher || (!secret && secret_size > 0))
        return gc_public_status(gc_fail_null());
    gc_status status = gc_public_check_process(engine);
    if (status == GC_OK)
        status = find_cipher(&found, cipher, flags);
    if (status == GC_OK && (secret_size != found->key_size || iv_size != found->iv_size))
        status = gc_fail(GC_ERR_ARGUMENT, "%s takes a key of %zu bytes and an IV of %zu",
                         found->name, found->key_size, found->iv_size);
    if (status == GC_OK)
        status = gc_engine_admit(engine->host, found, direction);
    if (status != GC_OK)
        return gc_public_status(status);

    gpucrypt_key *made = malloc(sizeof *made);
    if (!made)
        return gc_public_status(gc_fail_memory());
    *made = (gpucrypt_key){.engine = engine};
    status = gc_key_create(&made->inner, found, direction, secret, iv);
    if (status == GC_OK)
        *key = made;
    else
        free(made);
    return gc_public_status(status);
}

void gpucrypt_key_destroy(gpucrypt_key *key)
{
    if (key && gc_public_is_inherited(key->engine))
        gc_key_destroy_inherited(key->inner);
    else if (key)
        gc_key_destroy(key->inner);
    free(key);
}
