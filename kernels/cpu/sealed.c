#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/cpu/run.h"
#include "pinned/secret.h"

enum { NONCE_SIZE = 12 };

/* The nonce is the chunk's number, big-endian, and then a byte that marks the last. */
static bool begin(EVP_CIPHER_CTX *context, const struct gc_job *chunk)
{
    uint8_t nonce[NONCE_SIZE] = {[NONCE_SIZE - 1] = chunk->last};
    uint64_t number = chunk->offset / chunk->key->framing.in_unit;
    for (int i = NONCE_SIZE - 2; number > 0; i--, number >>= 8)
        nonce[i] = (uint8_t)number;
    return EVP_CipherInit_ex2(context, NULL, chunk->key->secret, nonce, -1, NULL);
}

static gc_status seal_chunk(EVP_CIPHER_CTX *context, struct gc_job *chunk)
{
    int written, none;
    if (!begin(context, chunk) ||
        !EVP_EncryptUpdate(context, chunk->out, &written, chunk->in, (int)chunk->in_size) ||
        !EVP_EncryptFinal_ex(context, chunk->out + written, &none) ||
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, GC_SEALED_TAG_SIZE,
                            chunk->out + written) <= 0)
        return gc_fail_libcrypto("cannot seal a chunk");
    chunk->out_size = chunk->in_size + GC_SEALED_TAG_SIZE;
    return GC_OK;
}

/*
 * libcrypto writes plaintext before it checks the tag, and reads its input twice, between which a
 * mapped file can change. So it works on a private copy.
 */
static gc_status open_chunk(EVP_CIPHER_CTX *context, struct gc_job *chunk, uint8_t *copy)
{
    int size = (int)chunk->in_size - GC_SEALED_TAG_SIZE, written, none;

    memcpy(copy, chunk->in, chunk->in_size);
    if (!begin(context, chunk) ||
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, GC_SEALED_TAG_SIZE, copy + size) <= 0 ||
        !EVP_DecryptUpdate(context, copy, &written, copy, size))
        return gc_fail_libcrypto("cannot open a chunk");
    if (EVP_DecryptFinal_ex(context, copy + written, &none) <= 0)
        return gc_job_reject(chunk);
    memcpy(chunk->out, copy, (size_t)size);
    chunk->out_size = (size_t)size;
    return GC_OK;
}

gc_status gc_cpu_run_sealed(struct gc_job *job)
{
    uint8_t copy[GC_SEALED_SIZE];
    bool sealing = job->key->direction == GC_ENCRYPT;
    size_t unit = job->key->framing.in_unit;
    gc_status status = GC_OK;

    job->out_size = 0;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    if (!context || !EVP_CipherInit_ex2(context, job->key->cipher->evp, NULL, NULL, sealing, NULL))
        status = gc_fail_libcrypto("cannot set up %s", job->key->cipher->name);
    for (size_t at = 0; status == GC_OK && (at == 0 || at < job->in_size); at += unit) {
        struct gc_job chunk = gc_job_slice(job, at, unit);
        status = sealing ? seal_chunk(context, &chunk) : open_chunk(context, &chunk, copy);
        job->out_size += chunk.out_size;
    }
    EVP_CIPHER_CTX_free(context);
    if (!sealing)
        gc_wipe(copy, gc_min(job->in_size, sizeof copy));
    return status;
}
