#include "io/format/age/age.h"

#include <string.h>

#include "io/format/age/ahead.h"

static gc_status get_passphrase(struct gc_age_key **key, const struct gc_age_params *params,
                                const char *file)
{
    const char *text;
    gc_status status = params->get_passphrase(params->context, file, &text);

    return status == GC_OK ? gc_age_key_from_passphrase(key, text, strlen(text)) : status;
}

/* The stanza is checked first, so that nobody is asked for a passphrase that cannot be tried. */
static gc_status open_by_passphrase(struct gc_key **key, const struct gc_age_header *header,
                                    const struct gc_age_params *params)
{
    const struct gc_age_key *identities =
        params->keyring ? gc_age_keyring_keys(params->keyring) : NULL;
    struct gc_age_key *passphrase = NULL;

    gc_status status = gc_age_check(header, &gc_age_scrypt);
    if (status == GC_OK)
        status = get_passphrase(&passphrase, params, header->name);
    if (status == GC_OK)
        status = gc_age_open(key, header, passphrase);
    else if (status == GC_ERR_NO_KEY && gc_age_keys_have_plugin(identities))
        status = gc_age_open(key, header, identities); /* a plugin may know the passphrase */
    gc_age_keys_free(passphrase);
    return status;
}

/* The MAC shows whether a key that was found ahead is that of the header as it is now. */
static gc_status open_by_key(struct gc_key **key, const struct gc_age_header *header,
                             const struct gc_age_trial *trial, struct gc_age_keyring *identities)
{
    const uint8_t *file_key = gc_age_trial_result(trial);

    gc_status status = file_key ? gc_age_payload_key(key, header, file_key) : GC_ERR_AUTH;
    return status == GC_ERR_AUTH ? gc_age_keyring_open(key, header, identities) : status;
}

static gc_status read_header(struct gc_key **key, struct gc_header *header, struct gc_source **top,
                             const void *context)
{
    const struct gc_age_params *params = context;
    struct gc_age_header parsed;

    gc_status status = gc_age_header_read(&parsed, top);
    if (status == GC_OK) {
        header->needs_private_key = !gc_age_header_has_passphrase(&parsed);
        status = header->needs_private_key
                     ? open_by_key(key, &parsed, header->prepared.reading, params->keyring)
                     : open_by_passphrase(key, &parsed, params);
    }
    gc_age_header_release(&parsed);
    return status;
}

static gc_status write_header(struct gc_key **key, struct gc_header *header, const void *context)
{
    const struct gc_age_params *params = context;
    struct gc_age_key *passphrase = NULL;

    gc_status status = params->keyring ? GC_OK : get_passphrase(&passphrase, params, NULL);
    if (status == GC_OK)
        status = gc_age_seal(key, &header->bytes, &header->size,
                             params->keyring ? gc_age_keyring_keys(params->keyring) : passphrase,
                             header->prepared.writing);
    gc_age_keys_free(passphrase);
    return status;
}

/* Many headers at once */

static size_t preparation_size(const void *context, enum gc_direction direction)
{
    const struct gc_age_keyring *ring = ((const struct gc_age_params *)context)->keyring;

    if (!ring)
        return 0;
    return direction == GC_ENCRYPT ? gc_age_sealing_size(gc_age_keyring_keys(ring))
                                   : gc_age_trial_size(ring);
}

static void scan(void *trial, struct gc_source **top, const void *context)
{
    struct gc_age_header parsed;

    if (gc_age_header_read(&parsed, top) == GC_OK)
        gc_age_trial_begin(trial, &parsed, ((const struct gc_age_params *)context)->keyring);
    gc_age_header_release(&parsed);
}

static gc_status prepare(const struct gc_preparations *many, const void *context,
                         enum gc_direction direction)
{
    const struct gc_age_params *params = context;

    return direction == GC_ENCRYPT
               ? gc_age_prepare_sealing(many, gc_age_keyring_keys(params->keyring))
               : gc_age_try_many(many, params);
}

const struct gc_format gc_age_format = {
    .suffix = ".age",
    .recognise = gc_age_detect,
    .read_header = read_header,
    .write_header = write_header,
    .key_work = &(const struct gc_key_work){preparation_size, scan, prepare},
};
