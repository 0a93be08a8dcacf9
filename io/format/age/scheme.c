/* The table of stanza types, and the steps that all of them share. */
#include "io/format/age/scheme.h"

#include <string.h>

#include "pinned/secret.h"

const struct gc_age_scheme *gc_age_scheme_find(const char *type)
{
    static const struct gc_age_scheme *const schemes[] = {
        &gc_age_x25519, &gc_age_scrypt, &gc_age_ssh_ed25519, &gc_age_ssh_rsa, &gc_age_hybrid, NULL,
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

gc_status gc_age_random_identity(char identity[GC_AGE_IDENTITY_TEXT_SIZE], const char *prefix)
{
    uint8_t secret[GC_AGE_KEY_SIZE];

    gc_status status = gc_age_random(secret, sizeof secret);
    if (status == GC_OK)
        gc_bech32_encode(identity, prefix, secret, sizeof secret);
    gc_wipe(secret, sizeof secret);
    return status;
}
