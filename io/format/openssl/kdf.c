#include "io/format/openssl/kdf.h"

#include <endian.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/legacy.h"
#include "kernels/hash/columns.h"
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

static const struct gc_operation *operation_of(const struct gc_kdf *kdf)
{
    if (EVP_MD_get_type(kdf->digest) == NID_sha256)
        return &gc_operation_pbkdf2_sha256;
    return EVP_MD_get_type(kdf->digest) == NID_sha512 ? &gc_operation_pbkdf2_sha512 : NULL;
}

bool gc_kdf_has_batch(const struct gc_kdf *kdf)
{
    return kdf->rounds > 0 && operation_of(kdf) && !EVP_default_properties_is_fips_enabled(NULL);
}

/* Each block of a key is an item, whose salt ends with the block's number. */
static void number_salts(uint8_t *salts, const struct gc_derivations *many, size_t blocks)
{
    for (size_t i = 0; i < many->count; i++) {
        for (uint32_t block = 1; block <= blocks; block++) {
            salts = mempcpy(salts, many->each[i].salt, many->salt_size);
            salts = mempcpy(salts, &(uint32_t){htobe32(block)}, sizeof block);
        }
    }
}

gc_status gc_kdf_derive_many(const struct gc_derivations *many, const struct gc_kdf *kdf,
                             struct gc_engine *engine)
{
    const struct gc_operation *operation = operation_of(kdf);
    size_t block_size = operation->columns[GC_PBKDF2_BLOCK].size;
    size_t blocks = gc_units(many->size, block_size), count = many->count * blocks;
    size_t salt_size = many->salt_size + sizeof(uint32_t);
    uint8_t *salts = calloc(count + 1, salt_size), *keys = gc_secret_alloc(count * block_size);
    struct gc_batch batch = {
        .operation = operation,
        .count = count,
        .passed = calloc(count + 1, sizeof(bool)),
        .columns = {[GC_PBKDF2_PASSWORD] = {many->password, strlen(many->password), .shared = true},
                    [GC_PBKDF2_SALT] = {.data = salts, .size = salt_size},
                    [GC_PBKDF2_BLOCK] = {.data = keys, .size = block_size}},
        .parameters = {[GC_PBKDF2_ROUNDS] = kdf->rounds},
        .more = many->more * blocks,
    };

    gc_status status = salts && keys && batch.passed ? GC_OK : gc_fail_memory();
    if (status == GC_OK) {
        number_salts(salts, many, blocks);
        status = gc_engine_run_batch(engine, &batch);
    }
    for (size_t i = 0; status == GC_OK && i < many->count; i++)
        memcpy(many->each[i].out, keys + i * blocks * block_size, many->size);
    gc_secret_free(keys);
    free(batch.passed);
    free(salts);
    return status;
}
