#include "io/format/age/scheme.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "pinned/secret.h"

enum { TAG_SIZE = 4 };

const struct gc_age_scheme *gc_age_scheme_find(const char *type)
{
    static const struct gc_age_scheme *const schemes[] = {
        &gc_age_x25519, &gc_age_scrypt, &gc_age_ssh_ed25519, &gc_age_ssh_rsa, NULL,
    };
    const struct gc_age_scheme *const *scheme = schemes;

    while (*scheme && strcmp((*scheme)->type, type) != 0)
        scheme++;
    return *scheme;
}

gc_status gc_age_scheme_check(const struct gc_age_scheme *scheme,
                              const struct gc_age_stanza *stanza)
{
    if (stanza->argument_count != scheme->argument_count)
        return gc_fail(GC_ERR_FORMAT, "the number of its arguments is %zu, not %zu",
                       stanza->argument_count, scheme->argument_count);
    if (scheme->body_size && stanza->body_size != scheme->body_size)
        return gc_fail(GC_ERR_FORMAT, "its body has %zu bytes, not %zu", stanza->body_size,
                       scheme->body_size);
    return scheme->check ? scheme->check(stanza) : GC_OK;
}

gc_status gc_age_key_create(struct gc_age_key **key, const struct gc_age_scheme *scheme,
                            size_t passphrase_size)
{
    *key = gc_secret_alloc(sizeof **key + passphrase_size);
    if (!*key)
        return gc_fail_memory();
    (*key)->scheme = scheme;
    (*key)->passphrase_size = passphrase_size;
    return GC_OK;
}

void gc_age_keys_free(struct gc_age_key *keys)
{
    for (struct gc_age_key *next; keys; keys = next) {
        next = keys->next;
        free(keys->recipient);
        EVP_PKEY_free(keys->rsa);
        gc_secret_free(keys);
    }
}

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
