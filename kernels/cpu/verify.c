/* libcrypto's AEADs cannot verify without decrypting, so this builds the tag of RFC 8439, 2.8. */
#include "kernels/cpu/verify.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "kernels/job/key_state.h"
#include "pinned/secret.h"

enum { ONE_TIME_KEY_SIZE = 32, TAG_SIZE = 16 };

static bool make_one_time_key(uint8_t key[ONE_TIME_KEY_SIZE], const struct gc_job *job)
{
    static const uint8_t zeros[ONE_TIME_KEY_SIZE];
    gc_u32 counter_and_nonce[1 + GC_NONCE_WORDS] = {0};
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written;

    gc_chunk_nonce(counter_and_nonce + 1, gc_job_chunk_launch(job), 0);
    bool ok = context &&
              EVP_EncryptInit_ex2(context, EVP_chacha20(), job->key->secret,
                                  (const uint8_t *)counter_and_nonce, NULL) &&
              EVP_EncryptUpdate(context, key, &written, zeros, sizeof zeros);
    EVP_CIPHER_CTX_free(context);
    return ok;
}

static bool compute_tag(uint8_t tag[TAG_SIZE], const uint8_t key[ONE_TIME_KEY_SIZE],
                        const uint8_t *ciphertext, size_t size)
{
    static const uint8_t padding[TAG_SIZE];
    const uint64_t lengths[] = {0, size};
    EVP_MAC *poly1305 = EVP_MAC_fetch(NULL, "POLY1305", NULL);
    EVP_MAC_CTX *context = poly1305 ? EVP_MAC_CTX_new(poly1305) : NULL;

    bool ok = context && EVP_MAC_init(context, key, ONE_TIME_KEY_SIZE, NULL) &&
              EVP_MAC_update(context, ciphertext, size) &&
              EVP_MAC_update(context, padding, -size % sizeof padding) &&
              EVP_MAC_update(context, (const uint8_t *)lengths, sizeof lengths) &&
              EVP_MAC_final(context, tag, &(size_t){0}, TAG_SIZE);
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(poly1305);
    return ok;
}

gc_status gc_cpu_verify_chunk(const struct gc_job *job)
{
    uint8_t key[ONE_TIME_KEY_SIZE], tag[TAG_SIZE];
    size_t size = job->in_size - TAG_SIZE;

    bool ok = make_one_time_key(key, job) && compute_tag(tag, key, job->in, size);
    bool authentic = ok && CRYPTO_memcmp(tag, job->in + size, TAG_SIZE) == 0;
    gc_wipe(key, sizeof key);
    gc_wipe(tag, sizeof tag);
    if (!ok)
        return gc_fail_libcrypto("cannot verify a chunk");
    return authentic ? GC_OK : gc_job_reject(job);
}
