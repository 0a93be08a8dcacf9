#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/job/key_state.h"
#include "pinned/secret.h"

enum { MOST_WRAP_GROWTH = 32 };

static struct gc_framing frame(const struct gc_cipher *cipher, enum gc_direction direction)
{
    bool encrypt = direction == GC_ENCRYPT;
    struct gc_framing framing = {cipher->block_size, cipher->block_size, false, false};

    switch (cipher->mode) {
    case GC_MODE_CBC:
    case GC_MODE_CFB:
        framing.chained = encrypt;
        framing.feeds_back = !encrypt;
        break;
    case GC_MODE_OFB:
    case GC_MODE_SERIAL:
        framing.chained = true;
        break;
    case GC_MODE_WRAP:
        framing.in_unit = framing.out_unit = GC_MAX_WRAP_SIZE + (encrypt ? 0 : MOST_WRAP_GROWTH);
        framing.chained = true;
        break;
    case GC_MODE_SEALED:
        framing.in_unit = framing.out_unit = cipher->aead->chunking.chunk_size;
        *(encrypt ? &framing.out_unit : &framing.in_unit) = gc_aead_stored_chunk_size(cipher->aead);
        break;
    default:
        break;
    }
    return framing;
}

enum gc_kernel gc_kernel_for(const struct gc_cipher *cipher, enum gc_direction direction)
{
    bool encrypt = direction == GC_ENCRYPT;
    switch (cipher->primitive ? cipher->mode : GC_MODE_NONE) {
    case GC_MODE_ECB:
        return encrypt ? GC_KERNEL_ECB_ENCRYPT : GC_KERNEL_ECB_DECRYPT;
    case GC_MODE_CBC:
        return encrypt ? GC_NO_KERNEL : GC_KERNEL_CBC_DECRYPT;
    case GC_MODE_CFB:
        return encrypt ? GC_NO_KERNEL : GC_KERNEL_CFB_DECRYPT;
    case GC_MODE_CTR:
    case GC_MODE_CHACHA:
        return GC_KERNEL_COUNTER;
    case GC_MODE_SEALED:
        return encrypt ? GC_KERNEL_SEAL : GC_KERNEL_OPEN;
    default:
        return GC_NO_KERNEL;
    }
}

gc_status gc_key_create(struct gc_key **key, const struct gc_cipher *cipher,
                        enum gc_direction direction, const uint8_t *secret, const uint8_t *iv)
{
    if (cipher->iv_size > 0 && !iv && cipher->mode != GC_MODE_WRAP)
        return gc_fail(GC_ERR_ARGUMENT, "%s needs an IV", cipher->name);
    struct gc_key *made = gc_secret_alloc(sizeof *made);
    if (!made)
        return gc_fail_memory();

    made->cipher = cipher;
    made->direction = direction;
    made->framing = frame(cipher, direction);
    made->kernel = gc_kernel_for(cipher, direction);
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    made->has_iv = iv && cipher->iv_size > 0;
    if (cipher->key_size > 0)
        memcpy(made->secret, secret, cipher->key_size);
    if (made->has_iv)
        memcpy(made->iv, iv, cipher->iv_size);
    memcpy(made->feedback, made->iv, sizeof made->iv);
    *key = made;
    return GC_OK;
}

void gc_key_destroy(struct gc_key *key)
{
    if (!key)
        return;
    while (key->copies) {
        struct gc_key_copy *copy = key->copies;
        key->copies = copy->next;
        copy->destroy(copy);
    }
    EVP_CIPHER_CTX_free(key->chain);
    gc_secret_free(key);
}

void gc_key_destroy_inherited(struct gc_key *key)
{
    key->copies = NULL;
    gc_key_destroy(key);
}

const struct gc_schedule *gc_key_schedule(struct gc_key *key)
{
    if (!key->expanded) {
        bool inverse = key->direction == GC_DECRYPT && gc_cipher_pads(key->cipher);
        pthread_mutex_lock(&key->lock);
        if (!key->expanded)
            key->cipher->primitive->expand(&key->schedule, key->secret, key->cipher->key_size,
                                           inverse);
        key->expanded = true;
        pthread_mutex_unlock(&key->lock);
    }
    return &key->schedule;
}

const struct gc_cipher *gc_key_cipher(const struct gc_key *key)
{
    return key->cipher;
}

enum gc_direction gc_key_direction(const struct gc_key *key)
{
    return key->direction;
}

const struct gc_framing *gc_key_framing(const struct gc_key *key)
{
    return &key->framing;
}

void gc_key_as_item(const struct gc_key *key, uint8_t *secret, uint8_t *iv)
{
    const struct gc_cipher *cipher = key->cipher;
    gc_u32 nonce[GC_NONCE_WORDS];

    memcpy(secret, key->secret, cipher->key_size);
    if (!cipher->aead) {
        memcpy(iv, key->iv, cipher->iv_size);
        return;
    }
    struct gc_chunk_launch only = {.count = 1, .chunking = cipher->aead->chunking, .last = true};
    memcpy(only.base_nonce, key->iv, sizeof only.base_nonce);
    gc_chunk_nonce(nonce, only, 0);
    memcpy(iv, nonce, sizeof nonce);
}

uint64_t gc_key_output_size(const struct gc_key *key, uint64_t size)
{
    if (key->cipher->mode == GC_MODE_WRAP)
        return size + MOST_WRAP_GROWTH;
    if (key->cipher->aead && key->direction == GC_ENCRYPT)
        return gc_aead_payload_size(key->cipher->aead, size);
    if (key->cipher->aead)
        (void)gc_aead_plaintext_size(key->cipher->aead, &size, size);
    return size;
}
