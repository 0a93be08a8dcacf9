#include "io/format/age/key.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "pinned/secret.h"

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

bool gc_age_keys_have_plugin(const struct gc_age_key *keys)
{
    while (keys && !keys->plugin)
        keys = keys->next;
    return keys != NULL;
}

void gc_age_keys_free(struct gc_age_key *keys)
{
    for (struct gc_age_key *next; keys; keys = next) {
        next = keys->next;
        free(keys->recipient);
        EVP_PKEY_free(keys->rsa);
        EVP_PKEY_free(keys->mlkem);
        EVP_PKEY_free(keys->p256);
        gc_secret_free(keys->plugin);
        gc_secret_free(keys);
    }
}
