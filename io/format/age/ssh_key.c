/* Makes an age key of an SSH key: the part that Ed25519 and RSA have in common. */
#include "io/format/age/scheme.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "io/filter/base64/base64.h"

enum { TAG_SIZE = 4 };

static gc_status name_ssh_key(struct gc_age_key *key, const struct gc_ssh_blob *blob)
{
    char text[GC_BASE64_TEXT_SIZE(sizeof blob->bytes)];
    uint8_t digest[SHA256_DIGEST_LENGTH];

    if (!SHA256(blob->bytes, blob->size, digest))
        return gc_fail_libcrypto("SHA-256 failed");
    gc_base64_encode(key->tag, digest, TAG_SIZE, GC_BASE64_UNPADDED);

    gc_base64_encode(text, blob->bytes, blob->size, GC_BASE64_PADDED);
    if (asprintf(&key->recipient, "%s %s", key->scheme->type, text) < 0) {
        key->recipient = NULL;
        return gc_fail_memory();
    }
    return GC_OK;
}

gc_status gc_age_key_from_ssh(struct gc_age_key **key, EVP_PKEY *pair, enum gc_age_role role)
{
    bool rsa = EVP_PKEY_is_a(pair, "RSA");
    struct gc_ssh_blob blob;

    gc_status status = gc_age_key_create(key, rsa ? &gc_age_ssh_rsa : &gc_age_ssh_ed25519, 0);
    if (status == GC_OK)
        status = gc_ssh_blob_make(&blob, pair);
    if (status == GC_OK)
        status = name_ssh_key(*key, &blob);
    if (status != GC_OK)
        return status;
    return rsa ? gc_age_ssh_rsa_load(*key, pair, role)
               : gc_age_ssh_ed25519_load(*key, pair, &blob, role);
}
