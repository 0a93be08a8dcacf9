#include "io/format/age/envelope.h"

#include <openssl/crypto.h>
#include <string.h>

#include "io/file/memory.h"
#include "io/filter/base64/base64.h"
#include "io/format/age/plugin_key.h"
#include "io/format/age/scheme.h"
#include "pinned/secret.h"

enum { MAX_LISTED_TYPES = 8 }; /* at under 60 characters each, they fit the description */

static gc_status compute_mac(uint8_t mac[GC_AGE_MAC_SIZE], const uint8_t *file_key,
                             const char *text, size_t size)
{
    uint8_t key[GC_AGE_KEY_SIZE];

    gc_status status = gc_age_hkdf(key, file_key, GC_AGE_FILE_KEY_SIZE, "", 0, "header");
    if (status == GC_OK)
        status = gc_age_hmac(mac, key, text, size);
    gc_wipe(key, sizeof key);
    return status;
}

static gc_status make_payload_key(struct gc_key **payload_key, enum gc_direction direction,
                                  const uint8_t *file_key, const uint8_t *nonce)
{
    const struct gc_cipher *cipher;
    uint8_t key[GC_AGE_KEY_SIZE];

    gc_status status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status =
            gc_age_hkdf(key, file_key, GC_AGE_FILE_KEY_SIZE, nonce, GC_AGE_NONCE_SIZE, "payload");
    if (status == GC_OK)
        status = gc_key_create(payload_key, cipher, direction, key, NULL);
    gc_wipe(key, sizeof key);
    return status;
}

/* A header as it grows. */
struct draft {
    FILE *stream;
    char *text; /* these two hold after a flush */
    size_t size;
    bool has_plugin_stanzas;
    const uint8_t *parts; /* those of the remaining recipients, if they were prepared */
};

static gc_status flush(struct draft *draft)
{
    return fflush(draft->stream) != 0 || ferror(draft->stream) ? gc_fail_memory() : GC_OK;
}

size_t gc_age_part_size(const struct gc_age_key *recipient)
{
    if (recipient->rsa)
        return gc_age_ssh_rsa_size(recipient);
    return gc_age_key_agrees(recipient) ? sizeof(struct gc_age_agreement) : 0;
}

static const char *label_of(const struct gc_age_key *key)
{
    return key->scheme->label ? key->scheme->label : "";
}

static gc_status wrap(struct draft *draft, char labels[GC_AGE_LABELS_SIZE], const uint8_t *file_key,
                      const struct gc_age_key *key)
{
    if (key->plugin) {
        draft->has_plugin_stanzas = true;
        return gc_age_plugin_key_wrap(draft->stream, labels, file_key, key);
    }
    snprintf(labels, GC_AGE_LABELS_SIZE, "%s", label_of(key));
    if (!draft->parts || gc_age_part_size(key) == 0)
        return key->scheme->wrap(draft->stream, file_key, key);

    const void *part = draft->parts;
    draft->parts += gc_age_part_size(key);
    if (!key->rsa)
        return gc_age_x25519_print(draft->stream, file_key, part, key);
    gc_age_ssh_rsa_print(draft->stream, part, key);
    return GC_OK;
}

/* A file is only as safe as its weakest stanza, so labels keep unlike recipients apart. */
static gc_status compare_labels(const char *first, const char *other)
{
    if (strcmp(first, other) == 0)
        return GC_OK;
    if (!strstr(first, GC_AGE_POST_QUANTUM) != !strstr(other, GC_AGE_POST_QUANTUM))
        return gc_fail(GC_ERR_ARGUMENT, "post-quantum recipients cannot be mixed with others, "
                                        "which a quantum computer could break");
    return gc_fail(
        GC_ERR_ARGUMENT,
        "these recipients cannot be mixed: one has the labels \"%s\", and another \"%s\"", first,
        other);
}

gc_status gc_age_check_mix(const struct gc_age_key *recipients, const struct gc_age_key *another)
{
    while (recipients && recipients->plugin)
        recipients = recipients->next;
    if (!recipients || another->plugin)
        return GC_OK;
    return compare_labels(label_of(recipients), label_of(another));
}

static gc_status wrap_for_all(struct draft *draft, const uint8_t *file_key,
                              const struct gc_age_key *recipients)
{
    char first[GC_AGE_LABELS_SIZE], labels[GC_AGE_LABELS_SIZE];
    gc_status status = GC_OK;

    for (const struct gc_age_key *key = recipients; key && status == GC_OK; key = key->next) {
        status = wrap(draft, key == recipients ? first : labels, file_key, key);
        if (status == GC_OK && key != recipients)
            status = compare_labels(first, labels);
    }
    return status;
}

/* Plugins can make a header that is past the limits, or that has scrypt among other stanzas. */
static gc_status check_readable(const struct draft *draft)
{
    struct gc_memory_source memory;
    struct gc_source *source =
        gc_memory_source_open(&memory, draft->text, draft->size, "the stanzas of the plugins");
    struct gc_age_header header;

    gc_status status = gc_age_header_read(&header, &source);
    gc_age_header_release(&header);
    gc_source_destroy(source);
    return status;
}

static gc_status compose(struct draft *draft, const uint8_t *file_key, const uint8_t *nonce,
                         const struct gc_age_key *recipients)
{
    uint8_t mac[GC_AGE_MAC_SIZE];
    char mac_text[GC_BASE64_TEXT_SIZE(sizeof mac)];

    fputs(GC_AGE_VERSION "\n", draft->stream);
    gc_status status = wrap_for_all(draft, file_key, recipients);
    fputs("---", draft->stream);
    if (status == GC_OK)
        status = flush(draft);
    if (status == GC_OK)
        status = compute_mac(mac, file_key, draft->text, draft->size);
    if (status != GC_OK)
        return status;

    gc_base64_encode(mac_text, mac, sizeof mac, GC_BASE64_UNPADDED);
    fprintf(draft->stream, " %s\n", mac_text);
    fwrite(nonce, 1, GC_AGE_NONCE_SIZE, draft->stream);
    status = flush(draft);
    return status == GC_OK && draft->has_plugin_stanzas ? check_readable(draft) : status;
}

gc_status gc_age_seal(struct gc_key **payload_key, uint8_t **header, size_t *header_size,
                      const struct gc_age_key *recipients, const uint8_t *prepared)
{
    uint8_t drawn[GC_AGE_FRESH_SIZE];
    const uint8_t *file_key = prepared ? prepared : drawn, *nonce = file_key + GC_AGE_FILE_KEY_SIZE;
    struct draft draft = {.parts = prepared ? prepared + GC_AGE_FRESH_SIZE : NULL};

    *header = NULL;
    draft.stream = open_memstream(&draft.text, &draft.size);
    if (!draft.stream)
        return gc_fail_memory();
    gc_status status = prepared ? GC_OK : gc_age_random(drawn, sizeof drawn);
    if (status == GC_OK)
        status = compose(&draft, file_key, nonce, recipients);
    if (status == GC_OK)
        status = make_payload_key(payload_key, GC_ENCRYPT, file_key, nonce);
    gc_wipe(drawn, sizeof drawn);
    if ((fclose(draft.stream) != 0 || !draft.text) && status == GC_OK)
        status = gc_fail_memory();
    *header = (uint8_t *)draft.text;
    *header_size = draft.size;
    return status;
}

static gc_status blame_stanza(gc_status status, const struct gc_age_header *header, size_t index)
{
    return gc_fail(status, "%s: stanza %zu (%s): %s", header->name, index + 1,
                   header->stanzas[index].type, gc_failure());
}

gc_status gc_age_check(const struct gc_age_header *header, const struct gc_age_scheme *scheme)
{
    for (size_t i = 0; i < header->stanza_count; i++) {
        if (strcmp(header->stanzas[i].type, scheme->type) != 0)
            continue;
        gc_status status = gc_age_scheme_check(scheme, &header->stanzas[i]);
        if (status != GC_OK)
            return blame_stanza(status, header, i);
    }
    return GC_OK;
}

static gc_status try_identity(uint8_t *file_key, const struct gc_age_header *header,
                              const struct gc_age_key *identity)
{
    gc_status status = gc_age_check(header, identity->scheme);
    if (status != GC_OK)
        return status;

    for (size_t i = 0; i < header->stanza_count; i++) {
        if (strcmp(header->stanzas[i].type, identity->scheme->type) != 0)
            continue;
        status = identity->scheme->unwrap(file_key, &header->stanzas[i], identity);
        if (status != GC_ERR_NO_KEY)
            return status == GC_OK ? GC_OK : blame_stanza(status, header, i);
    }
    return GC_ERR_NO_KEY;
}

static gc_status verify_mac(const struct gc_age_header *header, const uint8_t *file_key)
{
    uint8_t mac[GC_AGE_MAC_SIZE];

    gc_status status = compute_mac(mac, file_key, header->text, header->covered_size);
    if (status == GC_OK && CRYPTO_memcmp(mac, header->mac, sizeof mac) != 0)
        return gc_fail(GC_ERR_AUTH, "%s: the header failed authentication", header->name);
    return status;
}

static gc_status fail_unmatched(const struct gc_age_header *header,
                                const struct gc_age_key *identities)
{
    char types[GC_AGE_DESCRIPTION_SIZE];

    if (gc_age_header_has_passphrase(header) && !gc_age_keys_have_plugin(identities))
        return gc_fail(GC_ERR_NO_KEY, "%s: wrong passphrase", header->name);
    bool foreign = gc_age_describe(types, header);
    return gc_fail(GC_ERR_NO_KEY, "%s: no key given fits; it is sealed to %s%s", header->name,
                   types, foreign ? "; a plugin's stanza needs an identity of that plugin" : "");
}

static gc_status try_plugin(uint8_t *file_key, const struct gc_age_header *header,
                            const struct gc_age_key *identity)
{
    gc_status status = gc_age_plugin_key_unwrap(file_key, header, identity);
    if (status == GC_OK && (status = verify_mac(header, file_key)) == GC_ERR_AUTH)
        return gc_fail(status, "the header failed authentication with the file key from %s",
                       gc_age_plugin_key_program(identity));
    return status;
}

/* A plugin that is missing or fails is passed over, and is the reason given if no other fits. */
static gc_status try_plugins(uint8_t *file_key, const struct gc_age_header *header,
                             const struct gc_age_key *identities)
{
    bool explained = false;
    struct gc_outcome first;

    for (const struct gc_age_key *key = identities; key; key = key->next) {
        gc_status status = key->plugin ? try_plugin(file_key, header, key) : GC_ERR_NO_KEY;
        if (status == GC_OK)
            return GC_OK;
        if (status != GC_ERR_NO_KEY && !explained)
            gc_outcome_save(&first, gc_fail(status == GC_ERR_AUTH ? status : GC_ERR_NO_KEY,
                                            "%s: %s", header->name, gc_failure()));
        explained |= status != GC_ERR_NO_KEY;
    }
    return explained ? gc_outcome_restore(&first) : fail_unmatched(header, identities);
}

gc_status gc_age_find_file_key(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                               const struct gc_age_header *header,
                               const struct gc_age_key *identities)
{
    gc_status status = GC_ERR_NO_KEY;

    for (const struct gc_age_key *key = identities; key && status == GC_ERR_NO_KEY; key = key->next)
        if (!key->plugin)
            status = try_identity(file_key, header, key);
    return status == GC_ERR_NO_KEY ? try_plugins(file_key, header, identities) : status;
}

gc_status gc_age_payload_key(struct gc_key **payload_key, const struct gc_age_header *header,
                             const uint8_t file_key[GC_AGE_FILE_KEY_SIZE])
{
    gc_status status = verify_mac(header, file_key);
    return status == GC_OK ? make_payload_key(payload_key, GC_DECRYPT, file_key, header->nonce)
                           : status;
}

gc_status gc_age_open(struct gc_key **payload_key, const struct gc_age_header *header,
                      const struct gc_age_key *identities)
{
    uint8_t file_key[GC_AGE_FILE_KEY_SIZE];

    gc_status status = gc_age_find_file_key(file_key, header, identities);
    if (status == GC_OK)
        status = gc_age_payload_key(payload_key, header, file_key);
    gc_wipe(file_key, sizeof file_key);
    return status;
}

bool gc_age_has_known_stanza(const struct gc_age_header *header)
{
    for (size_t i = 0; i < header->stanza_count; i++)
        if (gc_age_scheme_find(header->stanzas[i].type))
            return true;
    return false;
}

static size_t count_type(const struct gc_age_stanza *stanzas, size_t count, const char *type)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += strcmp(stanzas[i].type, type) == 0;
    return found;
}

bool gc_age_describe(char text[GC_AGE_DESCRIPTION_SIZE], const struct gc_age_header *header)
{
    const char *end = text + GC_AGE_DESCRIPTION_SIZE;
    bool foreign = false;

    for (size_t i = 0, listed = 0; i < header->stanza_count; i++) {
        const char *type = header->stanzas[i].type;
        if (count_type(header->stanzas, i, type) > 0)
            continue;
        if (listed++ == MAX_LISTED_TYPES) {
            snprintf(text, (size_t)(end - text), " and more");
            break;
        }
        bool ours = gc_age_scheme_find(type);
        text += snprintf(text, (size_t)(end - text), "%s%s%.32s", i ? ", " : "",
                         ours ? "" : "a plugin's ", type);
        size_t count = count_type(header->stanzas, header->stanza_count, type);
        if (count > 1)
            text += snprintf(text, (size_t)(end - text), " (%zu)", count);
        foreign |= !ours;
    }
    return foreign;
}
