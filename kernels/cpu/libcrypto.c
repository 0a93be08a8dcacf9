/* The generic path. A parallel job is a stream of its own, begun at the IV of its position. */
#include <openssl/evp.h>

#include "kernels/base/numbers.h"
#include "kernels/cpu/run.h"

static EVP_CIPHER_CTX *begin(const struct gc_job *job)
{
    const struct gc_key *key = job->key;
    uint8_t iv[GC_MAX_IV_SIZE];
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    gc_job_iv(job, iv);
    if (context &&
        EVP_CipherInit_ex2(context, key->cipher->evp, key->secret, key->has_iv ? iv : NULL,
                           key->direction == GC_ENCRYPT, NULL) &&
        EVP_CIPHER_CTX_set_padding(context, 0))
        return context;
    EVP_CIPHER_CTX_free(context);
    return NULL;
}

static gc_status update(EVP_CIPHER_CTX *context, struct gc_job *job)
{
    job->out_size = 0;
    for (size_t at = 0; at < job->in_size; at += GC_GIB) { /* sizes are ints */
        int written = 0;
        if (!EVP_CipherUpdate(context, job->out + job->out_size, &written, job->in + at,
                              (int)gc_min(job->in_size - at, GC_GIB)))
            return gc_fail_libcrypto("%s failed", job->key->cipher->name);
        job->out_size += (size_t)written;
    }
    return GC_OK;
}

static gc_status wrap(EVP_CIPHER_CTX *context, struct gc_job *job)
{
    if (!job->last || job->in_size > job->key->framing.in_unit)
        return gc_fail(GC_ERR_UNSUPPORTED, "key wrap takes at most %d bytes", GC_MAX_WRAP_SIZE);
    if (update(context, job) == GC_OK && job->out_size > 0 &&
        job->out_size <= gc_key_output_size(job->key, job->in_size))
        return GC_OK;

    job->out_size = 0;
    if (job->key->direction == GC_DECRYPT)
        return gc_fail(GC_ERR_AUTH, "bad decrypt: the wrapped key fails its integrity check");
    return gc_fail(GC_ERR_LENGTH,
                   "bad encrypt: %s cannot wrap %zu bytes: "
                   "plain key wrap takes 16 or more, in multiples of 8",
                   job->key->cipher->name, job->in_size);
}

gc_status gc_cpu_run_libcrypto(struct gc_job *job)
{
    struct gc_key *key = job->key;
    EVP_CIPHER_CTX *context = key->chain ? key->chain : begin(job);
    if (!context)
        return gc_fail_libcrypto("cannot set up %s", key->cipher->name);

    gc_status status =
        key->cipher->mode == GC_MODE_WRAP ? wrap(context, job) : update(context, job);
    if (key->framing.chained)
        key->chain = context;
    else
        EVP_CIPHER_CTX_free(context);
    return status;
}
