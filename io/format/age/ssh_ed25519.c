/* An Ed25519 key, converted to X25519. A tweak binds the shared secret to the SSH public key. */
#include "io/format/age/scheme.h"

#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "pinned/secret.h"

enum { MONTGOMERY_A = 486662 };

static gc_status unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity)
{
    if (strcmp(stanza->arguments[0], identity->tag) != 0)
        return GC_ERR_NO_KEY;
    gc_status status = gc_age_x25519_unwrap(file_key, stanza, identity);
    return status == GC_ERR_NO_KEY ? gc_age_fail_tagged() : status;
}

const struct gc_age_scheme gc_age_ssh_ed25519 = {
    .type = "ssh-ed25519",
    .argument_count = 2,
    .body_size = GC_AGE_WRAPPED_SIZE,
    .check = gc_age_x25519_check,
    .wrap = gc_age_x25519_wrap,
    .unwrap = unwrap,
};

/*
 * RFC 7748, section 4.1: u = (1 + y) / (1 - y). The inverse is a power (Fermat), so y = 1 gives
 * u = 0, which the check for low order then refuses.
 */
static bool map_to_montgomery(BIGNUM *u, const BIGNUM *y, const BIGNUM *p, BN_CTX *scratch)
{
    BIGNUM *inverse = BN_CTX_get(scratch), *exponent = BN_CTX_get(scratch);

    return exponent && BN_copy(exponent, p) && BN_sub_word(exponent, 2) &&
           BN_mod_sub(u, BN_value_one(), y, p, scratch) &&
           BN_mod_exp(inverse, u, exponent, p, scratch) && BN_add(u, BN_value_one(), y) &&
           BN_mod_mul(u, u, inverse, p, scratch);
}

/* Whether u^3 + A u^2 + u is a square, which holds if y came from a point on the curve. */
static bool test_on_curve(bool *on_curve, const BIGNUM *u, const BIGNUM *p, BN_CTX *scratch)
{
    BIGNUM *sum = BN_CTX_get(scratch);

    if (!sum || !BN_copy(sum, u) || !BN_add_word(sum, MONTGOMERY_A) ||
        !BN_mod_mul(sum, sum, u, p, scratch) || !BN_add_word(sum, 1) ||
        !BN_mod_mul(sum, sum, u, p, scratch))
        return false;
    int symbol = BN_kronecker(sum, p, scratch);
    *on_curve = symbol >= 0;
    return symbol != -2;
}

static gc_status convert_point(uint8_t point[GC_AGE_KEY_SIZE], const EVP_PKEY *pair)
{
    size_t size = GC_AGE_KEY_SIZE;
    if (!EVP_PKEY_get_raw_public_key(pair, point, &size))
        return gc_fail_libcrypto("cannot read the Ed25519 key");
    point[size - 1] &= 0x7f; /* the sign of x */

    BN_CTX *scratch = BN_CTX_new();
    if (!scratch)
        return gc_fail_memory();
    BN_CTX_start(scratch);
    BIGNUM *p = BN_CTX_get(scratch), *y = BN_CTX_get(scratch), *u = BN_CTX_get(scratch);
    bool on_curve = false;
    bool ok = u && BN_set_bit(p, 255) && BN_sub_word(p, 19) && BN_lebin2bn(point, (int)size, y) &&
              map_to_montgomery(u, y, p, scratch) && test_on_curve(&on_curve, u, p, scratch) &&
              BN_bn2lebinpad(u, point, (int)size) > 0;
    BN_CTX_end(scratch);
    BN_CTX_free(scratch);

    if (!ok)
        return gc_fail_libcrypto("cannot convert the Ed25519 key");
    return on_curve ? gc_age_check_point(point)
                    : gc_fail(GC_ERR_FORMAT, "its point is not on the curve");
}

/* RFC 8032, section 5.1.5. X25519 does the clamping. */
static gc_status convert_seed(uint8_t scalar[GC_AGE_KEY_SIZE], const EVP_PKEY *pair)
{
    uint8_t seed[GC_AGE_KEY_SIZE], digest[SHA512_DIGEST_LENGTH];
    size_t size = sizeof seed;
    bool ok = EVP_PKEY_get_raw_private_key(pair, seed, &size) && SHA512(seed, size, digest);

    if (ok)
        memcpy(scalar, digest, GC_AGE_KEY_SIZE);
    gc_wipe(seed, sizeof seed);
    gc_wipe(digest, sizeof digest);
    return ok ? GC_OK : gc_fail_libcrypto("cannot convert the Ed25519 key");
}

gc_status gc_age_ssh_ed25519_load(struct gc_age_key *key, EVP_PKEY *pair,
                                  const struct gc_ssh_blob *blob, enum gc_age_role role)
{
    key->tweaked = true;
    gc_status status =
        gc_age_hkdf(key->tweak, "", 0, blob->bytes, blob->size, GC_AGE_LABEL("ssh-ed25519"));
    if (status == GC_OK)
        status = convert_point(key->point, pair);
    if (status == GC_OK && role == GC_AGE_IDENTITY)
        status = convert_seed(key->scalar, pair);
    return status;
}
