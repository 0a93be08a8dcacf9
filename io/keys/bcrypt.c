#include "io/keys/bcrypt.h"

#include <endian.h>
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

enum { P_WORDS = 18, STATE_WORDS = P_WORDS + 4 * 256, DIGEST_WORDS = 16, HASH_WORDS = 8 };

/* Blowfish's subkeys, followed by its four S-boxes. */
struct blowfish {
    uint32_t words[STATE_WORDS];
};

/* All but `initial` is secret. */
struct work {
    struct blowfish initial, state;
    uint32_t passphrase[DIGEST_WORDS], salt[DIGEST_WORDS]; /* the SHA-512 of each */
    uint32_t hash[HASH_WORDS], block[HASH_WORDS];
};

static void from_big_endian(uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = be32toh(words[i]);
}

/* Adds factor * arctan(1 / x) to a fixed-point number that has `bits` bits of fraction. */
static bool add_arctangent(BIGNUM *sum, int factor, BN_ULONG x, int bits)
{
    BIGNUM *power = BN_new(), *term = BN_new();
    bool ok = power && term && BN_set_word(power, (BN_ULONG)abs(factor) * x) &&
              BN_lshift(power, power, bits);

    for (BN_ULONG n = 1; ok && !BN_is_zero(power); n += 2, factor = -factor)
        ok = BN_div_word(power, x * x) != (BN_ULONG)-1 && BN_copy(term, power) &&
             BN_div_word(term, n) != (BN_ULONG)-1 && (factor > 0 ? BN_add : BN_sub)(sum, sum, term);
    BN_free(power);
    BN_free(term);
    return ok;
}

/* Blowfish starts from the fraction of pi. Machin's formula stands in for a table of 1042 words. */
static bool compute_pi(struct blowfish *state)
{
    enum { BITS = 32 * STATE_WORDS, GUARD_BITS = 32 };
    BIGNUM *pi = BN_new();
    bool ok = pi && add_arctangent(pi, 16, 5, BITS + GUARD_BITS) &&
              add_arctangent(pi, -4, 239, BITS + GUARD_BITS) && BN_rshift(pi, pi, GUARD_BITS) &&
              BN_mask_bits(pi, BITS) &&
              BN_bn2binpad(pi, (uint8_t *)state->words, sizeof state->words) > 0;

    BN_free(pi);
    from_big_endian(state->words, STATE_WORDS);
    return ok;
}

static inline uint32_t feistel(const struct blowfish *state, uint32_t x)
{
    const uint32_t *s = state->words + P_WORDS;
    return ((s[x >> 24] + s[256 + (x >> 16 & 255)]) ^ s[512 + (x >> 8 & 255)]) + s[768 + (x & 255)];
}

static inline void encipher(const struct blowfish *state, uint32_t block[2])
{
    const uint32_t *p = state->words;
    uint32_t left = block[0] ^ p[0], right = block[1];

    for (int i = 1; i < P_WORDS - 1; i += 2) {
        right ^= feistel(state, left) ^ p[i];
        left ^= feistel(state, right) ^ p[i + 1];
    }
    block[0] = right ^ p[P_WORDS - 1];
    block[1] = left;
}

/* ExpandKey in Provos and Mazieres, "A Future-Adaptable Password Scheme". */
static void expand(struct blowfish *state, const uint32_t key[DIGEST_WORDS],
                   const uint32_t salt[DIGEST_WORDS])
{
    uint32_t block[2] = {0};

    for (int i = 0; i < P_WORDS; i++)
        state->words[i] ^= key[i % DIGEST_WORDS];
    for (int i = 0; i < STATE_WORDS; i += 2) {
        block[0] ^= salt[i % DIGEST_WORDS];
        block[1] ^= salt[i % DIGEST_WORDS + 1];
        encipher(state, block);
        memcpy(state->words + i, block, sizeof block);
    }
}

/* The result is defined as little-endian words, which is how the host stores them. */
static void bcrypt_hash(struct work *work)
{
    static const uint32_t zeros[DIGEST_WORDS];
    static const char magic[] = "OxychromaticBlowfishSwatDynamite";

    work->state = work->initial;
    expand(&work->state, work->passphrase, work->salt);
    for (int i = 0; i < 64; i++) {
        expand(&work->state, work->salt, zeros);
        expand(&work->state, work->passphrase, zeros);
    }
    memcpy(work->hash, magic, sizeof work->hash);
    from_big_endian(work->hash, HASH_WORDS);
    for (int i = 0; i < 64 * HASH_WORDS; i += 2)
        encipher(&work->state, work->hash + i % HASH_WORDS);
}

/* SHA-512 of two strings joined, as words. */
static bool digest(uint32_t words[DIGEST_WORDS], const void *first, size_t first_size,
                   const void *second, size_t second_size)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestInit_ex(context, EVP_sha512(), NULL) &&
              EVP_DigestUpdate(context, first, first_size) &&
              EVP_DigestUpdate(context, second, second_size) &&
              EVP_DigestFinal_ex(context, (uint8_t *)words, NULL);

    EVP_MD_CTX_free(context);
    from_big_endian(words, DIGEST_WORDS);
    return ok;
}

static bool derive_block(struct work *work, const uint8_t *salt, size_t salt_size, uint32_t number,
                         uint32_t rounds)
{
    bool ok = digest(work->salt, salt, salt_size, &(uint32_t){htobe32(number)}, sizeof number);

    memset(work->block, 0, sizeof work->block);
    while (ok && rounds-- > 0) {
        bcrypt_hash(work);
        for (int i = 0; i < HASH_WORDS; i++)
            work->block[i] ^= work->hash[i];
        ok = digest(work->salt, work->hash, sizeof work->hash, "", 0);
    }
    return ok;
}

gc_status gc_bcrypt_pbkdf(uint8_t *key, size_t key_size, const char *passphrase,
                          size_t passphrase_size, const uint8_t *salt, size_t salt_size,
                          uint32_t rounds)
{
    struct work *work = gc_secret_alloc(sizeof *work);
    if (!work)
        return gc_fail_memory();
    bool ok =
        compute_pi(&work->initial) && digest(work->passphrase, passphrase, passphrase_size, "", 0);

    /* Unlike PBKDF2's, the blocks are interleaved. */
    size_t blocks = gc_units(key_size, sizeof work->block);
    for (size_t i = 0; ok && i < blocks; i++) {
        ok = derive_block(work, salt, salt_size, (uint32_t)i + 1, rounds);
        for (size_t at = i; at < key_size; at += blocks)
            key[at] = ((const uint8_t *)work->block)[at / blocks];
    }
    gc_secret_free(work);
    return ok ? GC_OK : gc_fail_libcrypto("bcrypt failed");
}
