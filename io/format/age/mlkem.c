#include "io/format/age/mlkem.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#define NAME "ML-KEM-768"

bool gc_mlkem_is_available(void)
{
    EVP_KEM *kem = EVP_KEM_fetch(NULL, NAME, NULL);
    bool found = kem != NULL;

    EVP_KEM_free(kem);
    ERR_clear_error();
    return found;
}

gc_status gc_mlkem_from_public(EVP_PKEY **key, const uint8_t bytes[GC_MLKEM_PUBLIC_SIZE])
{
    *key = EVP_PKEY_new_raw_public_key_ex(NULL, NAME, NULL, bytes, GC_MLKEM_PUBLIC_SIZE);
    ERR_clear_error();
    return *key ? GC_OK : gc_fail(GC_ERR_FORMAT, "its ML-KEM key is not valid");
}

gc_status gc_mlkem_from_seed(EVP_PKEY **key, uint8_t public_bytes[GC_MLKEM_PUBLIC_SIZE],
                             const uint8_t seed[GC_MLKEM_SEED_SIZE])
{
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_octet_string("seed", (void *)seed, GC_MLKEM_SEED_SIZE),
        OSSL_PARAM_END,
    };
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, NAME, NULL);

    *key = NULL;
    bool ok = context && EVP_PKEY_fromdata_init(context) == 1 &&
              EVP_PKEY_fromdata(context, key, EVP_PKEY_KEYPAIR, parameters) == 1 &&
              EVP_PKEY_get_octet_string_param(*key, OSSL_PKEY_PARAM_PUB_KEY, public_bytes,
                                              GC_MLKEM_PUBLIC_SIZE, NULL);
    EVP_PKEY_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("cannot load the ML-KEM key");
}

gc_status gc_mlkem_encapsulate(uint8_t secret[GC_AGE_KEY_SIZE],
                               uint8_t ciphertext[GC_MLKEM_CIPHERTEXT_SIZE], EVP_PKEY *key)
{
    size_t secret_size = GC_AGE_KEY_SIZE, size = GC_MLKEM_CIPHERTEXT_SIZE;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
    bool ok = context && EVP_PKEY_encapsulate_init(context, NULL) == 1 &&
              EVP_PKEY_encapsulate(context, ciphertext, &size, secret, &secret_size) == 1;

    EVP_PKEY_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("ML-KEM failed");
}

gc_status gc_mlkem_decapsulate(uint8_t secret[GC_AGE_KEY_SIZE],
                               const uint8_t ciphertext[GC_MLKEM_CIPHERTEXT_SIZE], EVP_PKEY *key)
{
    size_t secret_size = GC_AGE_KEY_SIZE;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
    bool ok = context && EVP_PKEY_decapsulate_init(context, NULL) == 1 &&
              EVP_PKEY_decapsulate(context, secret, &secret_size, ciphertext,
                                   GC_MLKEM_CIPHERTEXT_SIZE) == 1;

    EVP_PKEY_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("ML-KEM failed");
}
