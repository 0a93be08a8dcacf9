/* libcrypto's AEADs cannot verify without decrypting, so this builds their tags from its MACs. */
#include "kernels/cpu/verify.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "kernels/job/key_state.h"
#include "kernels/modes/ghash.h"
#include "pinned/secret.h"

enum { ONE_TIME_KEY_SIZE = 32, TAG_SIZE = 16 };

static bool encrypt_zeros(uint8_t *out, int size, const EVP_CIPHER *cipher, const uint8_t *key,
                          const void *iv)
{
    static const uint8_t zeros[ONE_TIME_KEY_SIZE];
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written;

    bool ok = context && EVP_EncryptInit_ex2(context, cipher, key, iv, NULL) &&
              EVP_EncryptUpdate(context, out, &written, zeros, size);
    EVP_CIPHER_CTX_free(context);
    return ok;
}

/* RFC 8439, 2.8. */
static bool make_poly1305_tag(quad *tag, const struct gc_key *key,
                              const gc_u32 nonce[GC_NONCE_WORDS], const uint8_t *ciphertext,
                              size_t size)
{
    static const uint8_t padding[TAG_SIZE];
    const uint64_t lengths[] = {0, size};
    const gc_u32 position[] = {0, nonce[0], nonce[1], nonce[2]};
    uint8_t one_time_key[ONE_TIME_KEY_SIZE];
    EVP_MAC *poly1305 = EVP_MAC_fetch(NULL, "POLY1305", NULL);
    EVP_MAC_CTX *context = poly1305 ? EVP_MAC_CTX_new(poly1305) : NULL;

    bool ok =
        context &&
        encrypt_zeros(one_time_key, sizeof one_time_key, EVP_chacha20(), key->secret, position) &&
        EVP_MAC_init(context, one_time_key, ONE_TIME_KEY_SIZE, NULL) &&
        EVP_MAC_update(context, ciphertext, size) &&
        EVP_MAC_update(context, padding, -size % sizeof padding) &&
        EVP_MAC_update(context, (const uint8_t *)lengths, sizeof lengths) &&
        EVP_MAC_final(context, (uint8_t *)tag, &(size_t){0}, TAG_SIZE);
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(poly1305);
    gc_wipe(one_time_key, sizeof one_time_key);
    return ok;
}

/*
 * Takes the ciphertext as associated data. The two lengths then change places in the last block of
 * GHASH, so the tag is off by their difference times H.
 */
static bool make_gcm_tag(quad *tag, const struct gc_key *key, const gc_u32 nonce[GC_NONCE_WORDS],
                         const uint8_t *ciphertext, size_t size)
{
    const EVP_CIPHER *ecb = key->cipher->key_size == 16 ? EVP_aes_128_ecb() : EVP_aes_256_ecb();
    quad h, difference = {{0, 8 * size, 0, 8 * size}};
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written;

    bool ok =
        context && encrypt_zeros((uint8_t *)&h, sizeof h, ecb, key->secret, NULL) &&
        EVP_EncryptInit_ex2(context, key->cipher->evp, key->secret, (const uint8_t *)nonce, NULL) &&
        EVP_EncryptUpdate(context, NULL, &written, ciphertext, (int)size) &&
        EVP_EncryptFinal_ex(context, (uint8_t *)tag, &written) &&
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag) > 0;
    if (ok)
        *tag = quad_xor(*tag, ghash_swap(ghash_multiply(difference, ghash_swap(h))));
    EVP_CIPHER_CTX_free(context);
    gc_wipe(&h, sizeof h);
    return ok;
}

gc_status gc_cpu_verify_chunk(const struct gc_job *job)
{
    size_t size = job->in_size - TAG_SIZE;
    gc_u32 nonce[GC_NONCE_WORDS];
    quad tag;

    gc_chunk_nonce(nonce, gc_job_chunk_launch(job), 0);
    bool ok = job->key->cipher->primitive == &gc_primitive_aes_gcm
                  ? make_gcm_tag(&tag, job->key, nonce, job->in, size)
                  : make_poly1305_tag(&tag, job->key, nonce, job->in, size);
    bool authentic = ok && CRYPTO_memcmp(&tag, job->in + size, TAG_SIZE) == 0;
    gc_wipe(&tag, sizeof tag);
    if (!ok)
        return gc_fail_libcrypto("cannot verify a chunk");
    return authentic ? GC_OK : gc_job_reject(job);
}
