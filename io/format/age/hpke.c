#include "io/format/age/hpke.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <string.h>

#include "pinned/secret.h"

enum { HASH_SIZE = 32 };

/* The input of a hash, built from parts. The longest, in gc_hpke_hybrid_secret(), has 207 bytes. */
struct message {
    uint8_t bytes[256];
    size_t size;
};

static void add(struct message *message, const void *bytes, size_t size)
{
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

static void add_text(struct message *message, const char *text)
{
    add(message, text, strlen(text));
}

static void add_number(struct message *message, uint16_t number)
{
    add(message, (const uint8_t[]){(uint8_t)(number >> 8), (uint8_t)number}, 2);
}

static bool hmac_and_wipe(uint8_t mac[HASH_SIZE], const uint8_t key[HASH_SIZE],
                          struct message *message)
{
    bool ok = HMAC(EVP_sha256(), key, HASH_SIZE, message->bytes, message->size, mac, NULL);
    gc_wipe(message, sizeof *message);
    return ok;
}

/* LabeledExtract. `prefix` is "HPKE-v1" and the suite's id; a NULL salt is the empty one. */
static bool extract(uint8_t prk[HASH_SIZE], const struct message *prefix, const uint8_t *salt,
                    const char *label, const void *input, size_t input_size)
{
    static const uint8_t zeros[HASH_SIZE];
    struct message message = *prefix;

    add_text(&message, label);
    add(&message, input, input_size);
    return hmac_and_wipe(prk, salt ? salt : zeros, &message);
}

/* LabeledExpand, for one block. It writes all of that, of which the first `size` bytes count. */
static bool expand(uint8_t block[HASH_SIZE], uint16_t size, const struct message *prefix,
                   const uint8_t prk[HASH_SIZE], const char *label, const struct message *info)
{
    struct message message = {0};

    add_number(&message, size);
    add(&message, prefix->bytes, prefix->size);
    add_text(&message, label);
    add(&message, info->bytes, info->size);
    add_text(&message, "\x01");
    return hmac_and_wipe(block, prk, &message);
}

struct schedule {
    uint8_t prk[HASH_SIZE], key[HASH_SIZE], nonce[HASH_SIZE];
};

/* Section 5.1, with no pre-shared key. */
static gc_status make_schedule(struct schedule *schedule, struct gc_hpke_suite suite,
                               const uint8_t *secret)
{
    enum { KDF_HKDF_SHA256 = 1, AEAD_CHACHA20_POLY1305 = 3 };
    struct message prefix = {0}, context = {.size = 1 + 2 * HASH_SIZE}; /* mode 0, and two hashes */

    add_text(&prefix, "HPKE-v1HPKE");
    add_number(&prefix, suite.kem);
    add_number(&prefix, KDF_HKDF_SHA256);
    add_number(&prefix, AEAD_CHACHA20_POLY1305);
    bool ok = extract(context.bytes + 1, &prefix, NULL, "psk_id_hash", "", 0) &&
              extract(context.bytes + 1 + HASH_SIZE, &prefix, NULL, "info_hash", suite.info,
                      strlen(suite.info)) &&
              extract(schedule->prk, &prefix, secret, "secret", "", 0) &&
              expand(schedule->key, GC_AGE_KEY_SIZE, &prefix, schedule->prk, "key", &context) &&
              expand(schedule->nonce, GC_AGE_WRAP_NONCE_SIZE, &prefix, schedule->prk, "base_nonce",
                     &context);
    return ok ? GC_OK : gc_fail_libcrypto("HMAC failed");
}

gc_status gc_hpke_wrap(uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                       const uint8_t file_key[GC_AGE_FILE_KEY_SIZE], struct gc_hpke_suite suite,
                       const uint8_t secret[GC_AGE_KEY_SIZE])
{
    struct schedule schedule;

    gc_status status = make_schedule(&schedule, suite, secret);
    if (status == GC_OK)
        status = gc_age_wrap_with_nonce(wrapped, file_key, schedule.key, schedule.nonce);
    gc_wipe(&schedule, sizeof schedule);
    return status;
}

gc_status gc_hpke_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                         const uint8_t wrapped[GC_AGE_WRAPPED_SIZE], struct gc_hpke_suite suite,
                         const uint8_t secret[GC_AGE_KEY_SIZE])
{
    struct schedule schedule;

    gc_status status = make_schedule(&schedule, suite, secret);
    if (status == GC_OK)
        status = gc_age_unwrap_with_nonce(file_key, wrapped, schedule.key, schedule.nonce);
    gc_wipe(&schedule, sizeof schedule);
    return status;
}

gc_status gc_hpke_p256_secret(uint8_t secret[GC_AGE_KEY_SIZE],
                              const uint8_t agreed[GC_AGE_KEY_SIZE],
                              const uint8_t share[GC_HPKE_P256_SIZE],
                              const uint8_t recipient[GC_HPKE_P256_SIZE])
{
    struct message prefix = {0}, context = {0};
    uint8_t prk[HASH_SIZE];

    add_text(&prefix, "HPKE-v1KEM");
    add_number(&prefix, GC_HPKE_KEM_P256);
    add(&context, share, GC_HPKE_P256_SIZE);
    add(&context, recipient, GC_HPKE_P256_SIZE);
    bool ok = extract(prk, &prefix, NULL, "eae_prk", agreed, GC_AGE_KEY_SIZE) &&
              expand(secret, GC_AGE_KEY_SIZE, &prefix, prk, "shared_secret", &context);
    gc_wipe(prk, sizeof prk);
    return ok ? GC_OK : gc_fail_libcrypto("HMAC failed");
}

gc_status gc_hpke_hybrid_secret(uint8_t secret[GC_AGE_KEY_SIZE],
                                const struct gc_hpke_halves *halves, const uint8_t *share,
                                const uint8_t *recipient, size_t point_size, const char *label)
{
    struct message message = {0};

    add(&message, halves->lattice, sizeof halves->lattice);
    add(&message, halves->curve, sizeof halves->curve);
    add(&message, share, point_size);
    add(&message, recipient, point_size);
    add_text(&message, label);
    bool ok = EVP_Digest(message.bytes, message.size, secret, NULL, EVP_sha3_256(), NULL);
    gc_wipe(&message, sizeof message);
    return ok ? GC_OK : gc_fail_libcrypto("SHA3-256 failed");
}
