/* Post-quantum keys: HPKE over ML-KEM-768 and X25519 together. */
#include "io/format/age/scheme.h"

#include <openssl/evp.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "io/format/age/hpke.h"
#include "io/format/age/mlkem.h"
#include "io/format/age/plugin_key.h"
#include "pinned/secret.h"

#define TYPE "mlkem768x25519"
#define COMBINER_LABEL "\\.//^\\"

static const struct gc_hpke_suite suite = {0x647a, GC_AGE_INTRO TYPE};

/* A recipient, and the argument of a stanza. Neither has padding. */
struct public_key {
    uint8_t lattice[GC_MLKEM_PUBLIC_SIZE], point[GC_AGE_KEY_SIZE];
};
struct encapsulation {
    uint8_t ciphertext[GC_MLKEM_CIPHERTEXT_SIZE], share[GC_AGE_KEY_SIZE];
};

struct secrets {
    uint8_t ephemeral[GC_AGE_KEY_SIZE], combined[GC_AGE_KEY_SIZE];
    struct gc_hpke_halves halves;
};

static gc_status combine(struct secrets *secrets, const struct encapsulation *sent,
                         const struct gc_age_key *key)
{
    return gc_hpke_hybrid_secret(secrets->combined, &secrets->halves, sent->share, key->point,
                                 GC_AGE_KEY_SIZE, COMBINER_LABEL);
}

static gc_status wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const struct gc_age_key *recipient)
{
    struct secrets secrets;
    struct encapsulation sent;
    uint8_t body[GC_AGE_WRAPPED_SIZE];
    char argument[GC_BASE64_TEXT_SIZE(sizeof sent)];

    gc_status status =
        gc_mlkem_encapsulate(secrets.halves.lattice, sent.ciphertext, recipient->mlkem);
    if (status == GC_OK)
        status = gc_age_random(secrets.ephemeral, sizeof secrets.ephemeral);
    if (status == GC_OK)
        status = gc_age_multiply_base(sent.share, secrets.ephemeral);
    if (status == GC_OK)
        status = gc_age_multiply(secrets.halves.curve, secrets.ephemeral, recipient->point);
    if (status == GC_OK)
        status = combine(&secrets, &sent, recipient);
    if (status == GC_OK)
        status = gc_hpke_wrap(body, file_key, suite, secrets.combined);
    gc_wipe(&secrets, sizeof secrets);
    if (status != GC_OK)
        return status;

    gc_base64_encode(argument, (const uint8_t *)&sent, sizeof sent, GC_BASE64_UNPADDED);
    gc_age_stanza_print(
        text, &(struct gc_age_stanza){TYPE, (const char *[]){argument}, 1, body, sizeof body});
    return GC_OK;
}

static gc_status parse(struct encapsulation *sent, const struct gc_age_stanza *stanza)
{
    if (!gc_age_decode((uint8_t *)sent, sizeof *sent, stanza->arguments[0]))
        return gc_fail(GC_ERR_FORMAT, "its share is not the canonical base64 of %zu bytes",
                       sizeof *sent);
    return GC_OK;
}

static gc_status check(const struct gc_age_stanza *stanza)
{
    struct encapsulation sent;
    return parse(&sent, stanza);
}

static gc_status unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity)
{
    struct secrets secrets;
    struct encapsulation sent;

    gc_status status = parse(&sent, stanza);
    if (status == GC_OK)
        status = gc_mlkem_decapsulate(secrets.halves.lattice, sent.ciphertext, identity->mlkem);
    if (status == GC_OK)
        status = gc_age_multiply(secrets.halves.curve, identity->scalar, sent.share);
    if (status == GC_OK)
        status = combine(&secrets, &sent, identity);
    if (status == GC_OK)
        status = gc_hpke_unwrap(file_key, stanza->body, suite, secrets.combined);
    gc_wipe(&secrets, sizeof secrets);
    return status;
}

const struct gc_age_scheme gc_age_hybrid = {
    .type = TYPE,
    .label = GC_AGE_POST_QUANTUM,
    .argument_count = 1,
    .body_size = GC_AGE_WRAPPED_SIZE,
    .check = check,
    .wrap = wrap,
    .unwrap = unwrap,
};

static gc_status load_recipient(struct gc_age_key **key, const char *text)
{
    struct public_key bytes;

    gc_status status =
        gc_bech32_decode((uint8_t *)&bytes, sizeof bytes, GC_AGE_HYBRID_RECIPIENT_PREFIX, text);
    if (status == GC_OK)
        status = gc_age_check_point(bytes.point);
    if (status != GC_OK)
        return status;
    if (!gc_mlkem_is_available())
        return gc_age_key_from_stand_in(key, text, GC_AGE_RECIPIENT);

    status = gc_age_key_create(key, &gc_age_hybrid, 0);
    if (status != GC_OK)
        return status;
    memcpy((*key)->point, bytes.point, sizeof bytes.point);
    (*key)->recipient = strdup(text);
    return (*key)->recipient ? gc_mlkem_from_public(&(*key)->mlkem, bytes.lattice)
                             : gc_fail_memory();
}

/* SHAKE256 stretches the seed into ML-KEM's seed and an X25519 scalar. */
static gc_status expand_seed(struct gc_age_key *key, const uint8_t seed[GC_AGE_KEY_SIZE])
{
    uint8_t seeds[GC_MLKEM_SEED_SIZE + GC_AGE_KEY_SIZE] = {0};
    struct public_key bytes;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestInit_ex(context, EVP_shake256(), NULL) &&
              EVP_DigestUpdate(context, seed, GC_AGE_KEY_SIZE) &&
              EVP_DigestFinalXOF(context, seeds, sizeof seeds);

    EVP_MD_CTX_free(context);
    gc_status status = ok ? gc_mlkem_from_seed(&key->mlkem, bytes.lattice, seeds)
                          : gc_fail_libcrypto("SHAKE256 failed");
    memcpy(key->scalar, seeds + GC_MLKEM_SEED_SIZE, sizeof key->scalar);
    gc_wipe(seeds, sizeof seeds);
    if (status == GC_OK)
        status = gc_age_multiply_base(key->point, key->scalar);
    if (status != GC_OK)
        return status;

    memcpy(bytes.point, key->point, sizeof bytes.point);
    key->recipient = malloc(GC_BECH32_TEXT_SIZE(GC_AGE_HYBRID_RECIPIENT_PREFIX, sizeof bytes));
    if (!key->recipient)
        return gc_fail_memory();
    gc_bech32_encode(key->recipient, GC_AGE_HYBRID_RECIPIENT_PREFIX, (const uint8_t *)&bytes,
                     sizeof bytes);
    return GC_OK;
}

/* age-plugin-pq takes the same seed under a prefix of its own. */
static gc_status hand_over(struct gc_age_key **key, const uint8_t seed[GC_AGE_KEY_SIZE])
{
    char text[GC_AGE_IDENTITY_TEXT_SIZE];

    gc_bech32_encode(text, GC_AGE_PLUGIN_IDENTITY_PREFIX "PQ-", seed, GC_AGE_KEY_SIZE);
    gc_status status = gc_age_key_from_stand_in(key, text, GC_AGE_IDENTITY);
    gc_wipe(text, sizeof text);
    return status;
}

static gc_status load_identity(struct gc_age_key **key, const char *text)
{
    uint8_t seed[GC_AGE_KEY_SIZE];

    gc_status status = gc_bech32_decode(seed, sizeof seed, GC_AGE_HYBRID_IDENTITY_PREFIX, text);
    if (status == GC_OK && !gc_mlkem_is_available())
        status = hand_over(key, seed);
    else if (status == GC_OK && (status = gc_age_key_create(key, &gc_age_hybrid, 0)) == GC_OK)
        status = expand_seed(*key, seed);
    gc_wipe(seed, sizeof seed);
    return status;
}

gc_status gc_age_key_from_hybrid(struct gc_age_key **key, const char *text, enum gc_age_role role)
{
    *key = NULL;
    return role == GC_AGE_RECIPIENT ? load_recipient(key, text) : load_identity(key, text);
}

gc_status gc_age_key_generate_hybrid(struct gc_age_key **key,
                                     char identity[GC_AGE_IDENTITY_TEXT_SIZE])
{
    *key = NULL;
    if (!gc_mlkem_is_available())
        return gc_fail(GC_ERR_UNSUPPORTED, GC_MLKEM_NEED);
    gc_status status = gc_age_random_identity(identity, GC_AGE_HYBRID_IDENTITY_PREFIX);
    return status == GC_OK ? load_identity(key, identity) : status;
}
