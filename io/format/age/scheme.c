/* The table of stanza types, and the checks that all of them share. */
#include "io/format/age/scheme.h"

#include <string.h>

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
