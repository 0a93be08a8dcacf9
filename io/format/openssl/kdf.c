#include "io/format/openssl/kdf.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/legacy.h"
#include "pinned/secret.h"

gc_status gc_kdf_find_digest(EVP_MD **digest, const char *name)
{
    *digest = EVP_MD_fetch(NULL, name, NULL);
    OSSL_LIB_CTX *legacy =
        *digest || EVP_default_properties_is_fips_enabled(NULL) ? NULL : gc_legacy_context();
    if (legacy) {
        /* The older table also knows the aliases that no provider lists, such as rmd160. */
        const EVP_MD *known = EVP_get_digestbyname(name);
        *digest = EVP_MD_fetch(legacy, known ? EVP_MD_get0_name(known) : name, NULL);
    }
    ERR_clear_error();
    if (*digest && EVP_MD_get_size(*digest) > 0)
        return GC_OK;
    EVP_MD_free(*digest);
    *digest = NULL;
    return gc_fail(GC_ERR_ARGUMENT, "unknown digest");
}

/* D1 = H(password, salt), Dn = H(Dn-1, password, salt). libcrypto's serves only its own ciphers. */
static bool bytes_to_key(uint8_t *out, size_t size, const EVP_MD *digest, const char *password,
                         const uint8_t *salt, size_t salt_size)
{
    uint8_t block[EVP_MAX_MD_SIZE];
    unsigned block_size = 0;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context != NULL;

    for (size_t done = 0; ok && done < size; done += block_size) {
        ok = EVP_DigestInit_ex(context, digest, NULL) &&
             EVP_DigestUpdate(context, block, block_size) &&
             EVP_DigestUpdate(context, password, strlen(password)) &&
             EVP_DigestUpdate(context, salt, salt_size) &&
             EVP_DigestFinal_ex(context, block, &block_size);
        if (ok)
            memcpy(out + done, block, gc_min(block_size, size - done));
    }
    gc_wipe(block, sizeof block);
    EVP_MD_CTX_free(context);
    return ok;
}

static bool pbkdf2(uint8_t *out, size_t size, const struct gc_kdf *kdf, const char *password,
                   const uint8_t *salt, size_t salt_size)
{
    /* libcrypto looks the digest up again, by name, in this thread's default context. */
    bool old = strcmp(OSSL_PROVIDER_get0_name(EVP_MD_get0_provider(kdf->digest)), "legacy") == 0;
    OSSL_LIB_CTX *usual = OSSL_LIB_CTX_set0_default(old ? gc_legacy_context() : NULL);
    bool ok = PKCS5_PBKDF2_HMAC(password, -1, salt, (int)salt_size, (int)kdf->rounds, kdf->digest,
                                (int)size, out);

    OSSL_LIB_CTX_set0_default(usual);
    return ok;
}

gc_status gc_kdf_derive(uint8_t *out, size_t size, const struct gc_kdf *kdf, const char *password,
                        const uint8_t *salt, size_t salt_size)
{
    bool ok = kdf->rounds == 0 ? bytes_to_key(out, size, kdf->digest, password, salt, salt_size)
                               : pbkdf2(out, size, kdf, password, salt, salt_size);

    return ok ? GC_OK
              : gc_fail_libcrypto("cannot derive a key with %s", EVP_MD_get0_name(kdf->digest));
}
