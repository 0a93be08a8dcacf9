/*
 * Recipients for P-256 keys in hardware, alone or with ML-KEM-768. A stanza's tag lets a plugin
 * recognise it without asking for a PIN. Only plugins hold the identities, so nothing here unwraps.
 */
#include "io/format/age/scheme.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "io/format/age/hpke.h"
#include "io/format/age/mlkem.h"
#include "io/format/age/plugin_key.h"
#include "pinned/secret.h"

#define PLAIN_TYPE "p256tag"
#define HYBRID_TYPE "mlkem768p256tag"

enum { COMPRESSED_SIZE = 33, TAG_SIZE = 4, HINT_SIZE = sizeof(((struct gc_age_key *)0)->hint) };

static const struct gc_hpke_suite plain_suite = {GC_HPKE_KEM_P256, GC_AGE_INTRO PLAIN_TYPE};
static const struct gc_hpke_suite hybrid_suite = {0x0050, GC_AGE_INTRO HYBRID_TYPE};

/* What a stanza carries, with room to append the hint. */
struct encapsulation {
    uint8_t bytes[GC_MLKEM_CIPHERTEXT_SIZE + GC_HPKE_P256_SIZE + HINT_SIZE];
    size_t size;
};

static bool get_point(uint8_t point[GC_HPKE_P256_SIZE], const EVP_PKEY *key)
{
    size_t size;
    return EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, point,
                                           GC_HPKE_P256_SIZE, &size) &&
           size == GC_HPKE_P256_SIZE;
}

/* Diffie-Hellman with a fresh key, whose public half is the share. */
static bool agree(uint8_t agreed[GC_AGE_KEY_SIZE], uint8_t share[GC_HPKE_P256_SIZE],
                  EVP_PKEY *theirs)
{
    EVP_PKEY *ours = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    EVP_PKEY_CTX *context = ours ? EVP_PKEY_CTX_new(ours, NULL) : NULL;
    bool ok = context && get_point(share, ours) && EVP_PKEY_derive_init(context) == 1 &&
              EVP_PKEY_derive_set_peer(context, theirs) == 1 &&
              EVP_PKEY_derive(context, agreed, &(size_t){GC_AGE_KEY_SIZE}) == 1;

    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(ours);
    return ok;
}

static gc_status encapsulate(uint8_t secret[GC_AGE_KEY_SIZE], struct encapsulation *sent,
                             const struct gc_age_key *key)
{
    struct gc_hpke_halves halves;
    uint8_t point[GC_HPKE_P256_SIZE];
    uint8_t *share = sent->bytes + (key->mlkem ? GC_MLKEM_CIPHERTEXT_SIZE : 0);
    gc_status status;

    sent->size = (size_t)(share - sent->bytes) + GC_HPKE_P256_SIZE;
    if (!get_point(point, key->p256) || !agree(halves.curve, share, key->p256))
        status = gc_fail_libcrypto("P-256 failed");
    else if (!key->mlkem)
        status = gc_hpke_p256_secret(secret, halves.curve, share, point);
    else if ((status = gc_mlkem_encapsulate(halves.lattice, sent->bytes, key->mlkem)) == GC_OK)
        status =
            gc_hpke_hybrid_secret(secret, &halves, share, point, sizeof point, "MLKEM768-P256");
    gc_wipe(&halves, sizeof halves);
    return status;
}

static gc_status wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const struct gc_age_key *recipient)
{
    struct gc_hpke_suite suite = recipient->mlkem ? hybrid_suite : plain_suite;
    struct encapsulation sent;
    uint8_t secret[GC_AGE_KEY_SIZE], body[GC_AGE_WRAPPED_SIZE], tag[SHA256_DIGEST_LENGTH];
    char tag_text[GC_BASE64_TEXT_SIZE(TAG_SIZE)], sent_text[GC_BASE64_TEXT_SIZE(sizeof sent.bytes)];

    gc_status status = encapsulate(secret, &sent, recipient);
    if (status == GC_OK)
        status = gc_hpke_wrap(body, file_key, suite, secret);
    gc_wipe(secret, sizeof secret);
    if (status != GC_OK)
        return status;

    memcpy(sent.bytes + sent.size, recipient->hint, HINT_SIZE);
    if (!HMAC(EVP_sha256(), suite.info, (int)strlen(suite.info), sent.bytes, sent.size + HINT_SIZE,
              tag, NULL))
        return gc_fail_libcrypto("HMAC failed");
    gc_base64_encode(tag_text, tag, TAG_SIZE, GC_BASE64_UNPADDED);
    gc_base64_encode(sent_text, sent.bytes, sent.size, GC_BASE64_UNPADDED);
    const char *arguments[] = {tag_text, sent_text};
    gc_age_stanza_print(
        text, &(struct gc_age_stanza){recipient->scheme->type, arguments, 2, body, sizeof body});
    return GC_OK;
}

static const struct gc_age_scheme plain = {.type = PLAIN_TYPE, .wrap = wrap};
static const struct gc_age_scheme hybrid = {
    .type = HYBRID_TYPE, .label = GC_AGE_POST_QUANTUM, .wrap = wrap};

static gc_status load_point(struct gc_age_key *key, const uint8_t *point, size_t size)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0),
        OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)point, size),
        OSSL_PARAM_END,
    };
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    bool ready = context && EVP_PKEY_fromdata_init(context) == 1 && SHA256(point, size, digest);

    /* libcrypto also takes the hybrid form of X9.62, which starts with 6 or 7. */
    bool valid = ready && point[0] <= 4 &&
                 EVP_PKEY_fromdata(context, &key->p256, EVP_PKEY_PUBLIC_KEY, parameters) == 1;
    EVP_PKEY_CTX_free(context);
    if (!ready)
        return gc_fail_libcrypto("P-256 failed");
    ERR_clear_error();
    memcpy(key->hint, digest, HINT_SIZE);
    return valid ? GC_OK : gc_fail(GC_ERR_FORMAT, "its point is not on the curve");
}

gc_status gc_age_key_from_tagged(struct gc_age_key **key, const char *text, bool post_quantum)
{
    uint8_t bytes[GC_MLKEM_PUBLIC_SIZE + GC_HPKE_P256_SIZE];
    size_t size = post_quantum ? sizeof bytes : COMPRESSED_SIZE;
    size_t point_at = post_quantum ? GC_MLKEM_PUBLIC_SIZE : 0;

    *key = NULL;
    gc_status status = gc_bech32_decode(
        bytes, size, post_quantum ? GC_AGE_TAGGED_HYBRID_PREFIX : GC_AGE_TAGGED_PREFIX, text);
    if (status == GC_OK && post_quantum && !gc_mlkem_is_available())
        return gc_age_key_from_stand_in(key, text, GC_AGE_RECIPIENT);
    if (status == GC_OK)
        status = gc_age_key_create(key, post_quantum ? &hybrid : &plain, 0);
    if (status == GC_OK)
        status = load_point(*key, bytes + point_at, size - point_at);
    if (status == GC_OK && post_quantum)
        status = gc_mlkem_from_public(&(*key)->mlkem, bytes);
    if (status == GC_OK && !((*key)->recipient = strdup(text)))
        status = gc_fail_memory();
    return status;
}
