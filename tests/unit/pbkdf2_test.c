/* PBKDF2 in batches, on every back end and SIMD level, against RFC 7914 and libcrypto. */
#include <openssl/evp.h>
#include <string.h>

#include "io/format/openssl/kdf.h"
#include "kernels/base/numbers.h"
#include "kernels/hash/columns.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"

enum { LONGEST = 300 };

static const struct test_engine *engines;

/* Section 11. */
static void the_rows_of_rfc_7914(void)
{
    static const struct {
        const char *password, *salt;
        unsigned rounds;
        const char *key;
    } rows[] = {
        {"passwd", "salt", 1,
         "55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc"
         "49ca9cccf179b645991664b39d77ef317c71b845b1e30bd509112041d3a19783"},
        {"Password", "NaCl", 80000,
         "4ddcd8f60b98be21830cee5ef22701f9641a4418d04c0414aeff08876b34ab56"
         "a1d425a1225833549adb841b51c9b3176a272bdebba1d078478f62b397f33c8d"},
    };

    for (size_t i = 0; i < GC_COUNT(rows); i++) {
        uint8_t *wanted = OPENSSL_hexstr2buf(rows[i].key, NULL);
        for (const struct test_engine *each = engines; each->engine; each++) {
            uint8_t key[64] = {0};
            struct gc_derivation one = {key, (const uint8_t *)rows[i].salt};
            struct gc_derivations many = {rows[i].password, sizeof key, 4, &one, .count = 1};
            CONTEXT("%s on %s", rows[i].password, each->name);
            CHECK_OK(gc_kdf_derive_many(&many, &(struct gc_kdf){EVP_sha256(), rows[i].rounds},
                                        each->engine));
            CHECK(wanted && memcmp(key, wanted, sizeof key) == 0);
        }
        OPENSSL_free(wanted);
    }
}

/* Item i has a password of i bytes and a salt of LONGEST - i, at every alignment. */
static void check_every_length(const struct gc_operation *operation, const EVP_MD *digest)
{
    static uint8_t text[2 * LONGEST + 4], keys[LONGEST + 1][64], wanted[LONGEST + 1][64];
    static uint32_t starts[LONGEST + 1], salt_starts[LONGEST + 1], salt_sizes[LONGEST + 1];
    static uint32_t key_starts[LONGEST + 1], key_sizes[LONGEST + 1];
    bool passed[LONGEST + 1];
    int size = EVP_MD_get_size(digest);

    check_fill(text, sizeof text, &(uint64_t){1});
    memcpy(text + sizeof text - 4, (uint8_t[]){0, 0, 0, 1}, 4);
    for (int i = 0; i <= LONGEST; i++) {
        starts[i] = i;
        salt_starts[i] = LONGEST + i, salt_sizes[i] = LONGEST - i + 4;
        key_starts[i] = 64 * i, key_sizes[i] = size;
        CHECK(PKCS5_PBKDF2_HMAC((char *)text + i, i, text + LONGEST + i, LONGEST - i, 5, digest,
                                size, wanted[i]));
    }
    struct gc_batch batch = {
        operation, LONGEST + 1, passed,
        .columns = {{text, sizeof text, starts, starts, .narrow = true},
                    {text, sizeof text, salt_starts, salt_sizes, .narrow = true},
                    {keys, sizeof keys, key_starts, key_sizes, .narrow = true}},
        .parameters = {[GC_PBKDF2_ROUNDS] = 5}};

    for (const struct test_engine *each = engines; each->engine; each++) {
        CONTEXT("%s on %s", operation->name, each->name);
        memset(keys, 0, sizeof keys);
        CHECK_OK(gc_engine_run_batch(each->engine, &batch));
        for (int i = 0; i <= LONGEST; i++)
            CHECK(memcmp(keys[i], wanted[i], size) == 0);
    }
    batch.parameters[GC_PBKDF2_ROUNDS] = 0;
    CHECK(gc_engine_run_batch(engines->engine, &batch) == GC_ERR_ARGUMENT);
}

static void every_length_to_300_derives_as_in_libcrypto(void)
{
    check_every_length(&gc_operation_pbkdf2_sha256, EVP_sha256());
    check_every_length(&gc_operation_pbkdf2_sha512, EVP_sha512());
}

static void a_key_may_end_within_any_block(void)
{
    enum { COUNT = 19, MOST = 80 };
    uint8_t salts[COUNT][8], keys[COUNT][MOST + 1], wanted[MOST];
    struct gc_derivation each[COUNT];

    check_fill(salts, sizeof salts, &(uint64_t){2});
    for (size_t i = 0; i < COUNT; i++)
        each[i] = (struct gc_derivation){keys[i], salts[i]};
    for (size_t size = 1; size <= MOST; size++) {
        EVP_MD *digest = NULL;
        CHECK_OK(gc_kdf_find_digest(&digest, size % 2 ? "sha512" : "sha256"));
        struct gc_kdf kdf = {digest, 2};
        CONTEXT("%zu bytes", size);
        memset(keys, 0, sizeof keys);
        CHECK_OK(gc_kdf_derive_many(&(struct gc_derivations){"pw", size, 8, each, .count = COUNT},
                                    &kdf, engines->engine));
        for (size_t i = 0; i < COUNT; i++) {
            CHECK_OK(gc_kdf_derive(wanted, size, &kdf, "pw", salts[i], 8));
            CHECK(memcmp(keys[i], wanted, size) == 0 && keys[i][size] == 0);
        }
        EVP_MD_free(digest);
    }
}

static void other_digests_and_fips_are_left_to_libcrypto(void)
{
    struct gc_kdf usual = {EVP_sha256(), 1000};

    CHECK(gc_kdf_has_batch(&usual));
    CHECK(!gc_kdf_has_batch(&(struct gc_kdf){EVP_sha256(), 0}));
    CHECK(!gc_kdf_has_batch(&(struct gc_kdf){EVP_sha512_256(), 1000}));
    CHECK(EVP_default_properties_enable_fips(NULL, 1));
    CHECK(!gc_kdf_has_batch(&usual));
    CHECK(EVP_default_properties_enable_fips(NULL, 0));
}

/* A GPU's lesser forms differ only in their tables, and each would cost a build. */
static const struct test_engine *without_lesser_gpus(const struct test_engine *all)
{
    static struct test_engine kept[16];

    for (size_t count = 0; all->engine; all++)
        if (!all->gpu || !all->lesser)
            kept[count++] = *all;
    return kept;
}

int main(void)
{
    engines = without_lesser_gpus(engines_open(true));
    RUN(the_rows_of_rfc_7914);
    RUN(every_length_to_300_derives_as_in_libcrypto);
    RUN(a_key_may_end_within_any_block);
    RUN(other_digests_and_fips_are_left_to_libcrypto);
    engines_close();
    return check_end();
}
