/* Native age keys. A stanza holds an ephemeral public key (the share) and the wrapped file key. */
#include "io/format/age/scheme.h"

#include <string.h>

#include "io/filter/base64/base64.h"
#include "pinned/secret.h"

/* Diffie-Hellman. Sealing and opening both come here, unless a batch has done it for them. */
static gc_status agree(uint8_t secret[GC_AGE_KEY_SIZE], const uint8_t *scalar, const uint8_t *point,
                       const struct gc_age_key *key)
{
    gc_status status = gc_age_multiply(secret, scalar, point);
    return status == GC_OK && key->tweaked ? gc_age_multiply(secret, key->tweak, secret) : status;
}

static gc_status derive(uint8_t wrapping_key[GC_AGE_KEY_SIZE], const uint8_t *secret,
                        const uint8_t *share, const struct gc_age_key *key)
{
    uint8_t salt[2 * GC_AGE_KEY_SIZE];

    memcpy(salt, share, GC_AGE_KEY_SIZE);
    memcpy(salt + GC_AGE_KEY_SIZE, key->point, GC_AGE_KEY_SIZE);
    return gc_age_hkdf(wrapping_key, secret, GC_AGE_KEY_SIZE, salt, sizeof salt,
                       key->tweaked ? GC_AGE_LABEL("ssh-ed25519") : GC_AGE_LABEL("X25519"));
}

gc_status gc_age_x25519_print(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                              const struct gc_age_agreement *agreement,
                              const struct gc_age_key *recipient)
{
    uint8_t wrapping_key[GC_AGE_KEY_SIZE], body[GC_AGE_WRAPPED_SIZE];

    gc_status status = derive(wrapping_key, agreement->secret, agreement->share, recipient);
    if (status == GC_OK)
        status = gc_age_wrap(body, file_key, wrapping_key);
    gc_wipe(wrapping_key, sizeof wrapping_key);
    if (status != GC_OK)
        return status;

    const struct gc_age_scheme *scheme = recipient->scheme;
    char share_text[GC_BASE64_TEXT_SIZE(GC_AGE_KEY_SIZE)];
    gc_base64_encode(share_text, agreement->share, GC_AGE_KEY_SIZE, GC_BASE64_UNPADDED);
    const char *arguments[] = {recipient->tweaked ? recipient->tag : share_text, share_text};
    gc_age_stanza_print(text, &(struct gc_age_stanza){scheme->type, arguments,
                                                      scheme->argument_count, body, sizeof body});
    return GC_OK;
}

gc_status gc_age_x25519_wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                             const struct gc_age_key *recipient)
{
    struct gc_age_agreement agreement;

    gc_status status = gc_age_random(agreement.ephemeral, sizeof agreement.ephemeral);
    if (status == GC_OK)
        status = gc_age_multiply_base(agreement.share, agreement.ephemeral);
    if (status == GC_OK)
        status = agree(agreement.secret, agreement.ephemeral, recipient->point, recipient);
    if (status == GC_OK)
        status = gc_age_x25519_print(text, file_key, &agreement, recipient);
    gc_wipe(&agreement, sizeof agreement);
    return status;
}

gc_status gc_age_x25519_parse(uint8_t share[GC_AGE_KEY_SIZE], const struct gc_age_stanza *stanza)
{
    if (!gc_age_decode(share, GC_AGE_KEY_SIZE, stanza->arguments[stanza->argument_count - 1]))
        return gc_fail(GC_ERR_FORMAT, "its share is not the canonical base64 of 32 bytes");
    return GC_OK;
}

gc_status gc_age_x25519_check(const struct gc_age_stanza *stanza)
{
    uint8_t share[GC_AGE_KEY_SIZE];
    return gc_age_x25519_parse(share, stanza);
}

gc_status gc_age_x25519_open(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const uint8_t *body,
                             const uint8_t *share, const uint8_t *secret,
                             const struct gc_age_key *identity)
{
    uint8_t wrapping_key[GC_AGE_KEY_SIZE];

    gc_status status = derive(wrapping_key, secret, share, identity);
    if (status == GC_OK)
        status = gc_age_unwrap(file_key, body, wrapping_key);
    gc_wipe(wrapping_key, sizeof wrapping_key);
    return status;
}

gc_status gc_age_x25519_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                               const struct gc_age_stanza *stanza,
                               const struct gc_age_key *identity)
{
    uint8_t share[GC_AGE_KEY_SIZE], secret[GC_AGE_KEY_SIZE];

    gc_status status = gc_age_x25519_parse(share, stanza);
    if (status == GC_OK)
        status = agree(secret, identity->scalar, share, identity);
    if (status == GC_OK)
        status = gc_age_x25519_open(file_key, stanza->body, share, secret, identity);
    gc_wipe(secret, sizeof secret);
    return status;
}

const struct gc_age_scheme gc_age_x25519 = {
    .type = "X25519",
    .argument_count = 1,
    .body_size = GC_AGE_WRAPPED_SIZE,
    .check = gc_age_x25519_check,
    .wrap = gc_age_x25519_wrap,
    .unwrap = gc_age_x25519_unwrap,
};

static gc_status load(struct gc_age_key *key, const char *text, enum gc_age_role role)
{
    gc_status status;

    if (role == GC_AGE_RECIPIENT) {
        status = gc_bech32_decode(key->point, sizeof key->point, GC_AGE_RECIPIENT_PREFIX, text);
        return status == GC_OK ? gc_age_check_point(key->point) : status;
    }
    status = gc_bech32_decode(key->scalar, sizeof key->scalar, GC_AGE_IDENTITY_PREFIX, text);
    return status == GC_OK ? gc_age_multiply_base(key->point, key->scalar) : status;
}

gc_status gc_age_key_from_bech32(struct gc_age_key **key, const char *text, enum gc_age_role role)
{
    char recipient[GC_BECH32_TEXT_SIZE(GC_AGE_RECIPIENT_PREFIX, GC_AGE_KEY_SIZE)];

    gc_status status = gc_age_key_create(key, &gc_age_x25519, 0);
    if (status == GC_OK)
        status = load(*key, text, role);
    if (status != GC_OK)
        return status;
    gc_bech32_encode(recipient, GC_AGE_RECIPIENT_PREFIX, (*key)->point, GC_AGE_KEY_SIZE);
    (*key)->recipient = strdup(recipient);
    return (*key)->recipient ? GC_OK : gc_fail_memory();
}

gc_status gc_age_key_generate(struct gc_age_key **key, char identity[GC_AGE_IDENTITY_TEXT_SIZE])
{
    *key = NULL;
    gc_status status = gc_age_random_identity(identity, GC_AGE_IDENTITY_PREFIX);
    return status == GC_OK ? gc_age_key_from_bech32(key, identity, GC_AGE_IDENTITY) : status;
}
