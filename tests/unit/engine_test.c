/* Every cipher that has a kernel, on every back end, SIMD level and table layout. */
#include <gcrypt.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/job/backend.h"
#include "kernels/job/key_state.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"
#include "tests/support/reference.h"

enum { MOST = 3 << 20, MARGIN = 64, POISON = 0xa5 };

static const struct test_engine *engines;
static const struct gc_cipher *ciphers[256];
static size_t cipher_count;
static uint64_t seed = 1;
static uint8_t key[GC_MAX_KEY_SIZE], iv[GC_MAX_IV_SIZE];
static uint8_t plain[MOST + MARGIN], encrypted[MOST + MARGIN], result[MOST + 2 * MARGIN];

static void collect(void *unused, const char *name)
{
    const struct gc_cipher *cipher;
    (void)unused;
    CHECK_OK(gc_cipher_find(&cipher, name));
    if (!cipher->primitive || strcasecmp(name, cipher->name) != 0)
        return;
    CHECK(cipher_count + 2 <= GC_COUNT(ciphers));
    ciphers[cipher_count++] = cipher;
    if (gc_cipher_bitsliced(&cipher) == GC_OK)
        ciphers[cipher_count++] = cipher;
}

static const struct gc_cipher *named(const char *name)
{
    const struct gc_cipher *cipher;
    CHECK_OK(gc_cipher_find(&cipher, name));
    return cipher;
}

static bool suits(const struct test_engine *on, const struct gc_cipher *cipher,
                  enum gc_direction direction)
{
    if (on->slow && on->lesser && cipher->primitive != named("aes-128-ecb")->primitive)
        return false; /* each layout compiles every kernel again */
    if (on->gpu)
        return gc_kernel_for(cipher, direction) != GC_NO_KERNEL &&
               (!on->lesser || cipher->primitive->module.uses_tables);
    return !on->lesser || !cipher->evp;
}

/* Runs a stream as two jobs, cut at `cut`, into a span that is poisoned and has margins. */
static void expect(const struct test_engine *on, const struct gc_cipher *cipher,
                   enum gc_direction direction, const uint8_t *in, const uint8_t *wanted,
                   size_t size, size_t cut)
{
    uint8_t *out = result + 1 + size % 16;
    struct gc_job whole = {.last = true, .in = in, .in_size = size, .out = out};

    CONTEXT("%s, %s, direction %d, %zu bytes cut at %zu", on->name, cipher->name, direction, size,
            cut);
    memset(result, POISON, size + MARGIN);
    CHECK_OK(gc_key_create(&whole.key, cipher, direction, key, iv));
    struct gc_job parts[] = {gc_job_slice(&whole, 0, cut), gc_job_slice(&whole, cut, size)};
    for (size_t i = 0; i < 2; i++) { /* in reverse, where the order may not matter */
        struct gc_job *part = &parts[gc_key_framing(whole.key)->chained ? i : 1 - i];
        CHECK_OK(gc_engine_run(on->engine, part));
        CHECK(part->out_size == part->in_size);
    }
    CHECK(memcmp(out, wanted, size) == 0);
    CHECK(out[-1] == POISON && out[size] == POISON);
    gc_key_destroy(whole.key);
}

static void compare(const struct gc_cipher *cipher, size_t size)
{
    const uint8_t *in = plain + 3;
    if (gc_cipher_pads(cipher))
        size = gc_round_down(size, cipher->block_size);
    size_t cut = gc_round_down(size / 5, cipher->block_size);

    reference_encrypt(cipher, key, iv, encrypted + 5, in, size);
    for (const struct test_engine *on = engines; on->engine; on++) {
        if (!cipher->primitive && (on->gpu || on->lesser))
            continue;
        if (suits(on, cipher, GC_ENCRYPT))
            expect(on, cipher, GC_ENCRYPT, in, encrypted + 5, size, cut);
        if (suits(on, cipher, GC_DECRYPT))
            expect(on, cipher, GC_DECRYPT, encrypted + 5, in, size, cut);
    }
}

enum { GROWTH = 16 * 1024, GROWTH_STEPS = 24 };

struct growing {
    struct gc_engine *engine;
    struct gc_key *key;
};

static gc_status decrypt_longer_start(void *context, uint64_t step)
{
    const struct growing *growing = context;
    size_t size = (step + 1) * GROWTH;
    struct gc_job job = {
        .key = growing->key, .last = true, .in = encrypted, .in_size = size, .out = malloc(size)};

    gc_status status = job.out ? gc_engine_run(growing->engine, &job) : gc_fail_memory();
    if (status == GC_OK && memcmp(job.out, plain, size) != 0)
        status = gc_fail(GC_ERR_DEVICE, "wrong output for %zu bytes", size);
    free(job.out);
    return status;
}

/*
 * Runs first: PoCL trips only over a grid that is wider than any that it has seen. The cipher plays
 * no part in that, so without FULL=1 AES stands for all.
 */
static void ever_larger_jobs_overlap(void)
{
    for (size_t i = 0; i < cipher_count; i++) {
        if (ciphers[i]->key_size != 16 ||
            (!getenv("FULL") && ciphers[i]->primitive != named("aes-128-ecb")->primitive))
            continue;
        reference_encrypt(ciphers[i], key, iv, encrypted, plain, GROWTH_STEPS * GROWTH);
        for (const struct test_engine *on = engines; on->engine; on++) {
            struct growing growing = {.engine = on->engine};
            if (!on->gpu || !suits(on, ciphers[i], GC_DECRYPT))
                continue;
            CONTEXT("%s, %s", on->name, ciphers[i]->name);
            CHECK_OK(gc_key_create(&growing.key, ciphers[i], GC_DECRYPT, key, iv));
            CHECK_OK(gc_workers_spread(gc_engine_workers(on->engine), GROWTH_STEPS,
                                       decrypt_longer_start, &growing));
            gc_key_destroy(growing.key);
        }
    }
}

static void every_cipher_matches_the_reference(void)
{
    static const size_t sizes[] = {0, 1, 15, 16, 17, 63, 64, 65, 1000, 70001};
    CHECK(cipher_count >= 4 * 3 * 5);
    for (size_t i = 0; i < cipher_count; i++) {
        for (size_t s = 0; s < GC_COUNT(sizes); s++) {
            check_fill(key, sizeof key, &seed);
            check_fill(iv, sizeof iv, &seed);
            compare(ciphers[i], sizes[s]);
        }
    }
}

static void the_generic_path_splits_as_ours_does(void)
{
    static const char *const names[] = {"aria-128-ctr", "aria-256-cbc",  "sm4-cfb", "aes-128-cfb8",
                                        "aes-128-cfb1", "des-ede3-cfb8", "bf-cbc",  "bf-cfb",
                                        "bf-ofb",       "cast5-ecb",     "rc4"};
    for (size_t i = 0; i < GC_COUNT(names); i++)
        compare(named(names[i]), 1003);
}

static void counters_carry_as_in_openssl(void)
{
    for (size_t i = 0; i < cipher_count; i++) {
        bool little = ciphers[i]->mode == GC_MODE_CHACHA;
        for (size_t width = 4; (ciphers[i]->mode == GC_MODE_CTR || little) && width <= 16;
             width += 4) {
            for (int below = 2; below < 100; below += 90) { /* before the cut, and after it */
                check_fill(iv, sizeof iv, &seed);
                memset(little ? iv : iv + 16 - width, 0xff, width);
                iv[little ? 0 : 15] -= below;
                compare(ciphers[i], 200 * ciphers[i]->block_size + 1);
            }
        }
    }
}

/* A GPU caches AES's first rounds until byte 14 of the counter wraps, with any length of carry. */
static void cached_rounds_follow_the_counter(void)
{
    for (size_t width = 2; width <= 16; width += 7) {
        check_fill(iv, sizeof iv, &seed);
        memset(iv + 16 - width, 0xff, width - 1);
        iv[14] -= 41;
        compare(named("aes-192-ctr"), 300001);
    }
}

static void large_jobs_are_sliced_right(void)
{
    static const char *const names[] = {"aes-256-cbc", "twofish-128-ctr", "chacha20"};
    for (size_t i = 0; i < GC_COUNT(names); i++)
        compare(named(names[i]), MOST - 7);
}

/* A GPU takes pinned spans directly and stages the others, so each pairing is a path. */
static void pinned_and_pageable_spans_mix(void)
{
    static const char *const names[] = {"aes-128-ctr", "aes-128-ecb"};
    for (const struct test_engine *on = engines; on->engine; on++) {
        if (on->slow && on->lesser)
            continue;
        const struct gc_pinner *pinner = gc_engine_device(on->engine)->pinner;
        uint8_t *pinned = gc_pinned_alloc(pinner, 2 * MOST);
        CHECK(pinned && gc_pinned_by(pinner, pinned + 1, 2 * MOST - 1));
        memcpy(pinned, plain, MOST);

        for (int way = 0; way < 8; way++) {
            struct gc_job job = {.last = true,
                                 .in = way & 1 ? pinned : plain,
                                 .in_size = MOST,
                                 .out = way & 2 ? pinned + MOST : result};
            CONTEXT("%s, way %d", on->name, way);
            memset(job.out, POISON, MOST);
            CHECK_OK(gc_key_create(&job.key, named(names[way / 4]), GC_ENCRYPT, key, iv));
            CHECK_OK(gc_engine_spread(on->engine, &job));
            reference_encrypt(gc_key_cipher(job.key), key, iv, encrypted, plain, MOST);
            CHECK(job.out_size == MOST && memcmp(job.out, encrypted, MOST) == 0);
            gc_key_destroy(job.key);
        }
        gc_pinned_free(pinned);
    }
}

static void many_keys_are_live_at_once(void)
{
    const struct gc_cipher *cipher = named("twofish-256-ecb");
    for (const struct test_engine *on = engines; on->engine; on++) {
        struct gc_key *keys[20];
        for (size_t i = 0; i < GC_COUNT(keys); i++)
            CHECK_OK(gc_key_create(&keys[i], cipher, GC_ENCRYPT, plain + i, NULL));
        for (size_t turn = 0; turn < 2 * GC_COUNT(keys); turn++) {
            size_t i = turn % GC_COUNT(keys);
            struct gc_job job = {.key = keys[i], .in = plain, .in_size = 64, .out = result};
            CHECK_OK(gc_engine_run(on->engine, &job));
            reference_encrypt(cipher, plain + i, iv, encrypted, plain, 64);
            CHECK(memcmp(result, encrypted, 64) == 0);
        }
        for (size_t i = 0; i < GC_COUNT(keys); i++)
            gc_key_destroy(keys[i]);
    }
}

static void serpent_and_twofish_match_libgcrypt_too(void)
{
    static const struct {
        const char *name;
        int algorithm;
    } pairs[] = {{"serpent-128-ecb", GCRY_CIPHER_SERPENT128},
                 {"serpent-192-ecb", GCRY_CIPHER_SERPENT192},
                 {"serpent-256-ecb", GCRY_CIPHER_SERPENT256},
                 {"twofish-128-ecb", GCRY_CIPHER_TWOFISH128},
                 {"twofish-256-ecb", GCRY_CIPHER_TWOFISH}};

    CHECK(gcry_check_version(NULL));
    for (size_t i = 0; i < GC_COUNT(pairs); i++) {
        const struct gc_cipher *cipher = named(pairs[i].name);
        gcry_cipher_hd_t handle;
        CHECK(!gcry_cipher_open(&handle, pairs[i].algorithm, GCRY_CIPHER_MODE_ECB, 0));
        CHECK(!gcry_cipher_setkey(handle, key, cipher->key_size));
        CHECK(!gcry_cipher_encrypt(handle, encrypted, 4096, plain, 4096));
        gcry_cipher_close(handle);
        expect(engines, cipher, GC_ENCRYPT, plain, encrypted, 4096, 0);
    }
}

static void what_cannot_run_is_refused(void)
{
    for (const struct test_engine *on = engines; on->engine; on++) {
        gc_status wanted = on->gpu ? GC_ERR_UNSUPPORTED : GC_OK;
        CHECK(gc_engine_admit(on->engine, named("aes-128-cbc"), GC_ENCRYPT) == wanted);
        CHECK(gc_engine_admit(on->engine, named("aes-128-ofb"), GC_DECRYPT) == wanted);
        CHECK(gc_engine_admit(on->engine, named("aria-128-ecb"), GC_ENCRYPT) == wanted);

        struct gc_job job = {.last = true, .in = plain, .in_size = 17, .out = result};
        CHECK_OK(gc_key_create(&job.key, named("aes-128-ecb"), GC_ENCRYPT, key, NULL));
        CHECK(gc_engine_run(on->engine, &job) == GC_ERR_LENGTH);
        gc_key_destroy(job.key);
    }
}

static void a_cipher_of_libcrypto_obeys_its_policy(void)
{
    static const uint8_t secret[16] = "Fifteen letters";
    uint8_t ours[sizeof secret], theirs[sizeof secret];
    const struct gc_cipher *with_kernel, *cipher;
    struct gc_engine *cpu;
    struct gc_job job = {.last = true, .in = secret, .in_size = sizeof secret, .out = ours};

    CHECK_OK(gc_cipher_find(&with_kernel, "camellia-128-ecb"));
    cipher = with_kernel;
    CHECK_OK(gc_cipher_of_libcrypto(&cipher));
    CHECK(with_kernel->primitive && !cipher->primitive && cipher->evp);

    CHECK_OK(gc_engine_open(&cpu, &(struct gc_engine_config){.backend = "cpu"}));
    CHECK_OK(gc_key_create(&job.key, cipher, GC_ENCRYPT, secret, NULL));
    CHECK_OK(gc_engine_run(cpu, &job));
    reference_encrypt(with_kernel, secret, secret, theirs, secret, sizeof secret);
    CHECK(memcmp(ours, theirs, sizeof ours) == 0);
    gc_key_destroy(job.key);
    gc_engine_close(cpu);

    CHECK(EVP_default_properties_enable_fips(NULL, 1));
    CHECK(gc_cipher_of_libcrypto(&with_kernel) == GC_ERR_UNSUPPORTED);
    CHECK(EVP_default_properties_enable_fips(NULL, 0));
    CHECK_OK(gc_cipher_find(&cipher, "serpent-128-ecb"));
    CHECK(gc_cipher_of_libcrypto(&cipher) == GC_ERR_UNSUPPORTED);
}

int main(void)
{
    engines = engines_open(true);
    check_fill(plain, sizeof plain, &seed);
    CHECK_OK(gc_cipher_list(collect, NULL));

    RUN(ever_larger_jobs_overlap);
    RUN(every_cipher_matches_the_reference);
    RUN(the_generic_path_splits_as_ours_does);
    RUN(counters_carry_as_in_openssl);
    RUN(cached_rounds_follow_the_counter);
    RUN(large_jobs_are_sliced_right);
    RUN(pinned_and_pageable_spans_mix);
    RUN(many_keys_are_live_at_once);
    RUN(serpent_and_twofish_match_libgcrypt_too);
    RUN(what_cannot_run_is_refused);
    RUN(a_cipher_of_libcrypto_obeys_its_policy);
    engines_close();
    return check_end();
}
