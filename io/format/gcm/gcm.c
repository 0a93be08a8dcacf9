#include "io/format/gcm/gcm.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>

#include "pinned/secret.h"

#define LABEL(bits) "c2sp.org/chunked-encryption@v1+AEAD_AES_" #bits "_GCM"

enum { HASH_SIZE = 64, DERIVED_SIZE = 2 * HASH_SIZE };

/*
 * HKDF-Expand with SHA-512 (RFC 5869, 2.3). Its info is the label, a zero byte, the salt and the
 * context. libcrypto's HKDF would limit the length of that.
 */
static gc_status expand(uint8_t derived[DERIVED_SIZE], const struct gc_gcm_params *params,
                        const uint8_t salt[GC_GCM_SALT_SIZE])
{
    const struct gc_gcm_key *key = params->key;
    const char *label = key->size == GC_GCM_KEY_SIZE ? LABEL(256) : LABEL(128);
    const OSSL_PARAM digest[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA512", 0), OSSL_PARAM_END};
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *mac = hmac ? EVP_MAC_CTX_new(hmac) : NULL;
    bool ok = mac && EVP_MAC_CTX_set_params(mac, digest);

    for (uint8_t number = 1, *block = derived; ok && block < derived + DERIVED_SIZE;
         number++, block += HASH_SIZE)
        ok = EVP_MAC_init(mac, key->bytes, key->size, NULL) &&
             (number == 1 || EVP_MAC_update(mac, block - HASH_SIZE, HASH_SIZE)) &&
             EVP_MAC_update(mac, (const uint8_t *)label, strlen(label) + 1) &&
             EVP_MAC_update(mac, salt, GC_GCM_SALT_SIZE) &&
             EVP_MAC_update(mac, params->context, params->context_size) &&
             EVP_MAC_update(mac, &number, 1) && EVP_MAC_final(mac, block, &(size_t){0}, HASH_SIZE);
    EVP_MAC_CTX_free(mac);
    EVP_MAC_free(hmac);
    return ok ? GC_OK : gc_fail_libcrypto("cannot derive a file's key");
}

/* The derived bytes are the file's key, its base nonce and the commitment. */
static gc_status derive(struct gc_key **key, uint8_t commitment[GC_GCM_COMMITMENT_SIZE],
                        const struct gc_gcm_params *params, const uint8_t salt[GC_GCM_SALT_SIZE],
                        enum gc_direction direction)
{
    const struct gc_aead *aead =
        params->key->size == GC_GCM_KEY_SIZE ? &gc_aead_gcm_256 : &gc_aead_gcm_128;
    const struct gc_cipher *cipher;
    uint8_t derived[DERIVED_SIZE], *nonce = derived + aead->key_size;

    gc_status status = gc_cipher_of_aead(&cipher, aead);
    if (status == GC_OK)
        status = expand(derived, params, salt);
    if (status == GC_OK) {
        memcpy(commitment, nonce + aead->iv_size, GC_GCM_COMMITMENT_SIZE);
        status = gc_key_create(key, cipher, direction, derived, nonce);
    }
    gc_wipe(derived, sizeof derived);
    return status;
}

/* It only peeks at a header that it refuses, so that the caller can look at what the file is. */
static gc_status read_header(struct gc_key **key, struct gc_header *header, struct gc_source **top,
                             const void *params)
{
    struct gc_source *source = *top;
    uint8_t commitment[GC_GCM_COMMITMENT_SIZE];
    const uint8_t *bytes;
    size_t size;

    (void)header;
    gc_status status = gc_source_peek(source, GC_GCM_HEADER_SIZE, &bytes, &size);
    if (status == GC_OK && size < GC_GCM_HEADER_SIZE)
        status = gc_fail(GC_ERR_FORMAT, "%s is %s", source->name,
                         size == 0 ? "empty" : "cut short: it ends within its header");
    if (status == GC_OK)
        status = derive(key, commitment, params, bytes, GC_DECRYPT);
    if (status != GC_OK)
        return status;
    if (CRYPTO_memcmp(commitment, bytes + GC_GCM_SALT_SIZE, sizeof commitment) != 0) {
        gc_key_destroy(*key);
        *key = NULL;
        return gc_fail(GC_ERR_NO_KEY, "%s: wrong key or context, or damaged header", source->name);
    }
    gc_source_skip(source, GC_GCM_HEADER_SIZE);
    return GC_OK;
}

static gc_status write_header(struct gc_key **key, struct gc_header *header, const void *params)
{
    uint8_t *salt = header->bytes = malloc(GC_GCM_HEADER_SIZE);

    if (!salt)
        return gc_fail_memory();
    header->size = GC_GCM_HEADER_SIZE;
    if (RAND_bytes(salt, GC_GCM_SALT_SIZE) != 1)
        return gc_fail_libcrypto("cannot get random bytes");
    return derive(key, salt + GC_GCM_SALT_SIZE, params, salt, GC_ENCRYPT);
}

const struct gc_format gc_gcm_format = {
    .suffix = ".gcm",
    .read_header = read_header,
    .write_header = write_header,
};

bool gc_gcm_plaintext_size(uint64_t *size, uint64_t file_size)
{
    return file_size >= GC_GCM_HEADER_SIZE &&
           gc_aead_plaintext_size(&gc_aead_gcm_256, size, file_size - GC_GCM_HEADER_SIZE);
}
