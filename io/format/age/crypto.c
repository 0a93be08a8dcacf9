#include "io/format/age/crypto.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>
#include <stdbool.h>
#include <string.h>

enum { TAG_SIZE = GC_AGE_WRAPPED_SIZE - GC_AGE_FILE_KEY_SIZE };

static const uint8_t zero_nonce[GC_AGE_WRAP_NONCE_SIZE];

gc_status gc_age_random(uint8_t *bytes, size_t size)
{
    if (RAND_priv_bytes(bytes, (int)size) != 1)
        return gc_fail_libcrypto("cannot get random bytes");
    return GC_OK;
}

gc_status gc_age_hkdf(uint8_t key[GC_AGE_KEY_SIZE], const void *secret, size_t secret_size,
                      const void *salt, size_t salt_size, const char *info)
{
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA256", 0),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret, secret_size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_SALT, (void *)salt, salt_size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, (void *)info, strlen(info)),
        OSSL_PARAM_END,
    };
    EVP_KDF *hkdf = EVP_KDF_fetch(NULL, "HKDF", NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(hkdf);
    bool ok = context && EVP_KDF_derive(context, key, GC_AGE_KEY_SIZE, parameters) == 1;

    EVP_KDF_CTX_free(context);
    EVP_KDF_free(hkdf);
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
    bool ok = context && EVP_EncryptInit_ex2(context, EVP_chacha20_poly1305(), key, nonce, NULL) &&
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
    bool ran = context && EVP_DecryptInit_ex2(context, EVP_chacha20_poly1305(), key, nonce, NULL) &&
               EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag) > 0 &&
               EVP_DecryptUpdate(context, file_key, &length, wrapped, GC_AGE_FILE_KEY_SIZE);
    bool fits = ran && EVP_DecryptFinal_ex(context, file_key + length, &length);

    EVP_CIPHER_CTX_free(context);
    if (!ran)
        return gc_fail_libcrypto("cannot unwrap the file key");
    return fits ? GC_OK : gc_fail(GC_ERR_NO_KEY, "the key does not fit");
}

gc_status gc_age_multiply(uint8_t product[GC_AGE_KEY_SIZE], const uint8_t scalar[GC_AGE_KEY_SIZE],
                          const uint8_t point[GC_AGE_KEY_SIZE])
{
    size_t size = GC_AGE_KEY_SIZE;
    EVP_PKEY *ours = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, scalar, size);
    EVP_PKEY *theirs = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, point, size);
    EVP_PKEY_CTX *context = ours && theirs ? EVP_PKEY_CTX_new(ours, NULL) : NULL;
    gc_status status = GC_OK;

    if (!context || EVP_PKEY_derive_init(context) != 1 ||
        EVP_PKEY_derive_set_peer(context, theirs) != 1) {
        status = gc_fail_libcrypto("X25519 failed");
    } else if (EVP_PKEY_derive(context, product, &size) != 1) {
        ERR_clear_error(); /* at this step libcrypto fails only for an all-zero result */
        status = gc_fail(GC_ERR_FORMAT, "its point has low order");
    }
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(theirs);
    EVP_PKEY_free(ours);
    return status;
}

gc_status gc_age_multiply_base(uint8_t product[GC_AGE_KEY_SIZE],
                               const uint8_t scalar[GC_AGE_KEY_SIZE])
{
    size_t size = GC_AGE_KEY_SIZE;
    EVP_PKEY *pair = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, scalar, size);
    bool ok = pair && EVP_PKEY_get_raw_public_key(pair, product, &size);

    EVP_PKEY_free(pair);
    return ok ? GC_OK : gc_fail_libcrypto("X25519 failed");
}

gc_status gc_age_check_point(const uint8_t point[GC_AGE_KEY_SIZE])
{
    /* Clamping makes any scalar a multiple of 8, which sends a point of low order to zero. */
    static const uint8_t scalar[GC_AGE_KEY_SIZE];
    uint8_t product[GC_AGE_KEY_SIZE];
    return gc_age_multiply(product, scalar, point);
}
