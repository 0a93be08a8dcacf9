#include "io/format/age/crypto.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <string.h>

#include "kernels/job/operation.h"
#include "kernels/pubkey/curve_columns.h"
#include "pinned/secret.h"

enum { TAG_SIZE = GC_AGE_WRAPPED_SIZE - GC_AGE_FILE_KEY_SIZE };

static const uint8_t zero_nonce[GC_AGE_WRAP_NONCE_SIZE];

const uint8_t gc_age_base_point[GC_AGE_KEY_SIZE] = {9};

/* A tree needs these several times for each file, and fetching takes locks that threads share. */
static struct algorithms {
    EVP_MD *sha256;
    EVP_CIPHER *chacha20_poly1305;
} fetched;

static void fetch(void)
{
    fetched.sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    fetched.chacha20_poly1305 = EVP_CIPHER_fetch(NULL, "ChaCha20-Poly1305", NULL);
}

/* One that libcrypto lacks is NULL, which fails when it is used. */
static struct algorithms algorithms(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fetch);
    return fetched;
}

gc_status gc_age_random(uint8_t *bytes, size_t size)
{
    if (RAND_priv_bytes(bytes, (int)size) != 1)
        return gc_fail_libcrypto("cannot get random bytes");
    return GC_OK;
}

/* Hashes a block of the key under a pad, and then the text. */
static bool hash_keyed(uint8_t digest[GC_AGE_KEY_SIZE], EVP_MD_CTX *context, const uint8_t *key,
                       size_t key_size, uint8_t pad, const void *text, size_t size)
{
    uint8_t block[GC_AGE_MAX_SALT_SIZE];

    memset(block, pad, sizeof block);
    for (size_t i = 0; i < key_size; i++)
        block[i] ^= key[i];
    bool ok = EVP_DigestInit_ex2(context, algorithms().sha256, NULL) &&
              EVP_DigestUpdate(context, block, sizeof block) &&
              EVP_DigestUpdate(context, text, size) && EVP_DigestFinal_ex(context, digest, NULL);
    gc_wipe(block, sizeof block);
    return ok;
}

/* RFC 2104, for a key of at most a block. libcrypto's own fetches its digest at every call. */
static bool hmac(uint8_t mac[GC_AGE_KEY_SIZE], EVP_MD_CTX *context, const void *key,
                 size_t key_size, const void *text, size_t size)
{
    return context && key_size <= GC_AGE_MAX_SALT_SIZE &&
           hash_keyed(mac, context, key, key_size, 0x36, text, size) &&
           hash_keyed(mac, context, key, key_size, 0x5c, mac, GC_AGE_KEY_SIZE);
}

gc_status gc_age_hmac(uint8_t mac[GC_AGE_KEY_SIZE], const uint8_t key[GC_AGE_KEY_SIZE],
                      const void *text, size_t size)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = hmac(mac, context, key, GC_AGE_KEY_SIZE, text, size);

    EVP_MD_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("HMAC failed");
}

/* RFC 5869. One block is wanted, so expanding is the HMAC of the info and the counter 1. */
gc_status gc_age_hkdf(uint8_t key[GC_AGE_KEY_SIZE], const void *secret, size_t secret_size,
                      const void *salt, size_t salt_size, const char *info)
{
    uint8_t extracted[GC_AGE_KEY_SIZE], text[GC_AGE_MAX_INFO_SIZE + 1];
    size_t size = strnlen(info, GC_AGE_MAX_INFO_SIZE);
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    *(uint8_t *)mempcpy(text, info, size) = 1;
    bool ok = info[size] == '\0' &&
              hmac(extracted, context, salt, salt_size, secret, secret_size) &&
              hmac(key, context, extracted, sizeof extracted, text, size + 1);
    gc_wipe(extracted, sizeof extracted);
    EVP_MD_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("HKDF failed");
}

gc_status gc_age_wrap(uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                      const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const uint8_t key[GC_AGE_KEY_SIZE])
{
    return gc_age_wrap_with_nonce(wrapped, file_key, key, zero_nonce);
}

gc_status gc_age_wrap_with_nonce(uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                 const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                 const uint8_t key[GC_AGE_KEY_SIZE],
                                 const uint8_t nonce[GC_AGE_WRAP_NONCE_SIZE])
{
    uint8_t *tag = wrapped + GC_AGE_FILE_KEY_SIZE;
    int length;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ok = context &&
              EVP_EncryptInit_ex2(context, algorithms().chacha20_poly1305, key, nonce, NULL) &&
              EVP_EncryptUpdate(context, wrapped, &length, file_key, GC_AGE_FILE_KEY_SIZE) &&
              EVP_EncryptFinal_ex(context, tag, &length) &&
              EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag) > 0;

    EVP_CIPHER_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("cannot wrap the file key");
}

gc_status gc_age_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                        const uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                        const uint8_t key[GC_AGE_KEY_SIZE])
{
    return gc_age_unwrap_with_nonce(file_key, wrapped, key, zero_nonce);
}

gc_status gc_age_unwrap_with_nonce(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                   const uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                   const uint8_t key[GC_AGE_KEY_SIZE],
                                   const uint8_t nonce[GC_AGE_WRAP_NONCE_SIZE])
{
    void *tag = (void *)(wrapped + GC_AGE_FILE_KEY_SIZE);
    int length;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ran = context &&
               EVP_DecryptInit_ex2(context, algorithms().chacha20_poly1305, key, nonce, NULL) &&
               EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag) > 0 &&
               EVP_DecryptUpdate(context, file_key, &length, wrapped, GC_AGE_FILE_KEY_SIZE);
    bool fits = ran && EVP_DecryptFinal_ex(context, file_key + length, &length);

    EVP_CIPHER_CTX_free(context);
    if (!ran)
        return gc_fail_libcrypto("cannot unwrap the file key");
    return fits ? GC_OK : gc_fail(GC_ERR_NO_KEY, "the key does not fit");
}

/* The CPU's version of the batch operation, on one item. It reads the point before it writes. */
gc_status gc_age_multiply(uint8_t product[GC_AGE_KEY_SIZE], const uint8_t scalar[GC_AGE_KEY_SIZE],
                          const uint8_t point[GC_AGE_KEY_SIZE])
{
    bool passed = false;
    struct gc_batch batch = {
        &gc_operation_x25519, 1, &passed,
        .columns = {[GC_X25519_SCALAR] = {.data = scalar, .size = GC_AGE_KEY_SIZE},
                    [GC_X25519_POINT] = {.data = point, .size = GC_AGE_KEY_SIZE},
                    [GC_X25519_PRODUCT] = {.data = product, .size = GC_AGE_KEY_SIZE}}};

    gc_status status =
        gc_operation_x25519.run(&(struct gc_slice){&batch, .count = 1}, GC_SIMD_SCALAR);
    return status == GC_OK && !passed ? gc_fail(GC_ERR_FORMAT, "its point has low order") : status;
}

gc_status gc_age_multiply_base(uint8_t product[GC_AGE_KEY_SIZE],
                               const uint8_t scalar[GC_AGE_KEY_SIZE])
{
    return gc_age_multiply(product, scalar, gc_age_base_point);
}

gc_status gc_age_check_point(const uint8_t point[GC_AGE_KEY_SIZE])
{
    /* Clamping makes any scalar a multiple of 8, which sends a point of low order to zero. */
    static const uint8_t scalar[GC_AGE_KEY_SIZE];
    uint8_t product[GC_AGE_KEY_SIZE];
    return gc_age_multiply(product, scalar, point);
}
