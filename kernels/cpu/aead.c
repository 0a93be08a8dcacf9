/* An AEAD's chunks, through libcrypto. */
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/cpu/run.h"
#include "pinned/secret.h"

/* Both of these append to the job's output. `size` is that of the plaintext. */
static gc_status seal_chunk(EVP_CIPHER_CTX *context, struct gc_job *job, const uint8_t *in,
                            int size)
{
    int tag_size = (int)job->key->cipher->aead->chunking.tag_size, written, none;
    uint8_t *out = job->out + job->out_size;

    if (!EVP_EncryptUpdate(context, out, &written, in, size) ||
        !EVP_EncryptFinal_ex(context, out + written, &none) ||
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, tag_size, out + size) <= 0)
        return gc_fail_libcrypto("cannot seal a chunk");
    job->out_size += (size_t)size + (size_t)tag_size;
    return GC_OK;
}

/*
 * libcrypto writes plaintext before it checks the tag, and reads its input twice, between which a
 * mapped file can change. So it works on a private copy.
 */
static gc_status open_chunk(EVP_CIPHER_CTX *context, struct gc_job *job, const uint8_t *in,
                            int size, uint8_t *copy)
{
    int tag_size = (int)job->key->cipher->aead->chunking.tag_size, written, none;

    memcpy(copy, in, (size_t)size + (size_t)tag_size);
    if (EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tag_size, copy + size) <= 0 ||
        !EVP_DecryptUpdate(context, copy, &written, copy, size))
        return gc_fail_libcrypto("cannot open a chunk");
    if (EVP_DecryptFinal_ex(context, copy + written, &none) <= 0)
        return gc_job_reject(job);
    memcpy(job->out + job->out_size, copy, (size_t)size);
    job->out_size += (size_t)size;
    return GC_OK;
}

gc_status gc_cpu_run_aead(struct gc_job *job)
{
    uint8_t copy[GC_MAX_AEAD_CHUNK_SIZE + GC_MAX_TAG_SIZE];
    const struct gc_key *key = job->key;
    struct gc_chunk_launch launch = gc_job_chunk_launch(job);
    bool opening = key->direction == GC_DECRYPT;
    gc_status status = GC_OK;

    job->out_size = 0;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    if (!context ||
        !EVP_CipherInit_ex2(context, key->cipher->evp, key->secret, NULL, !opening, NULL))
        status = gc_fail_libcrypto("cannot set up %s", key->cipher->name);
    for (uint64_t i = 0; status == GC_OK && i < launch.count; i++) {
        const uint8_t *in = job->in + i * key->framing.in_unit;
        int size = (int)gc_chunk_size(launch, i, opening);
        gc_u32 nonce[GC_NONCE_WORDS];

        gc_chunk_nonce(nonce, launch, i);
        if (!EVP_CipherInit_ex2(context, NULL, NULL, (const uint8_t *)nonce, -1, NULL))
            status = gc_fail_libcrypto("cannot set a chunk's nonce");
        else if (opening)
            status = open_chunk(context, job, in, size, copy);
        else
            status = seal_chunk(context, job, in, size);
    }
    EVP_CIPHER_CTX_free(context);
    if (opening)
        gc_wipe(copy, gc_min(job->in_size, sizeof copy));
    return status;
}
