/* Each AEAD on every back end, against libcrypto; and Poly1305's arithmetic alone. */
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/slot.h"
#include "kernels/modes/poly1305.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"
#include "tests/support/reference.h"

#define CHUNK ((size_t)aead->chunking.chunk_size)
#define SEALED (CHUNK + 16)
#define CHUNKS (20 * GC_MAX_AEAD_CHUNK_SIZE / CHUNK)

enum { ROOM = 21 * GC_MAX_AEAD_CHUNK_SIZE };

static const struct test_engine *engines;
static uint64_t seed = 2;
static const struct gc_aead *aead;
static uint8_t key[32], base_nonce[12];
static uint8_t plain[ROOM], sealed[ROOM], result[ROOM];

static gc_status run(const struct test_engine *on, enum gc_direction direction, struct gc_job *job)
{
    const struct gc_cipher *cipher;
    CHECK_OK(gc_cipher_of_aead(&cipher, aead));
    CHECK_OK(gc_key_create(&job->key, cipher, direction, key, base_nonce));
    job->out = result;
    memset(result, 0xa5, gc_key_output_size(job->key, job->in_size) + 1);
    gc_status status = gc_engine_run(on->engine, job);
    gc_key_destroy(job->key);
    return status;
}

static void compare(size_t size, uint64_t first, bool last)
{
    size_t sealed_size = reference_seal(aead, key, base_nonce, first, last, sealed, plain, size);
    for (const struct test_engine *on = engines; on->engine; on++) {
        if (!engine_takes_case(on))
            continue;
        CONTEXT("%s, %zu bytes from chunk %llu", on->name, size, (unsigned long long)first);
        struct gc_job job = {.offset = first * CHUNK, .last = last, .in = plain, .in_size = size};
        CHECK_OK(run(on, GC_ENCRYPT, &job));
        CHECK(job.out_size == sealed_size && memcmp(result, sealed, sealed_size) == 0);
        CHECK(result[sealed_size] == 0xa5);

        job = (struct gc_job){
            .offset = first * SEALED, .last = last, .in = sealed, .in_size = sealed_size};
        CHECK_OK(run(on, GC_DECRYPT, &job));
        CHECK(job.out_size == size && memcmp(result, plain, size) == 0 && result[size] == 0xa5);
    }
}

static void every_size_matches_libcrypto(void)
{
    const size_t edges[] = {480, 2048, 4064, 8192, CHUNK, 2 * CHUNK, (CHUNKS - 1) * CHUNK};
    check_fill(plain, sizeof plain, &seed);
    for (size_t size = 0; size < 70; size++) {
        check_fill(key, sizeof key, &seed);
        check_fill(base_nonce, sizeof base_nonce, &seed);
        compare(size, 0, true);
    }
    for (size_t i = 0; i < GC_COUNT(edges); i++) {
        size_t edge = edges[i], reach = edge <= CHUNK || getenv("FULL") ? 17 : 1;
        for (size_t size = edge - reach; size <= edge + reach; size += size % 16 == 1 ? 14 : 1)
            compare(size, 0, true);
    }
}

static void the_nonce_counts_through_all_its_bytes(void)
{
    for (int bits = 8; bits < 48 && aead->max_chunks >> bits > 0; bits += 8)
        compare(2 * CHUNK, ((uint64_t)1 << bits) - 1, bits % 16 == 0);
}

static void ciphertext_of_all_ones_carries_right(void)
{
    for (int trial = 0; trial < 20; trial++) {
        size_t size = trial % 2 ? CHUNK : 16 * (1 + check_random(&seed) % (CHUNK / 16));
        check_fill(key, sizeof key, &seed);
        memset(sealed, 0xff, size);
        reference_seal(aead, key, base_nonce, 0, true, plain, sealed,
                       size); /* the plaintext that gives it */
        compare(size, 0, true);
        CHECK(sealed[0] == 0xff && sealed[size - 1] == 0xff);
    }
}

static void expect_rejection(size_t size, size_t good_chunks)
{
    for (const struct test_engine *on = engines; on->engine; on++) {
        char text[64];
        struct gc_job job = {.last = true, .in = sealed, .in_size = size};
        CONTEXT("%s, %zu bytes, %zu good chunks", on->name, size, good_chunks);
        CHECK(run(on, GC_DECRYPT, &job) == GC_ERR_AUTH);
        CHECK(job.out_size == good_chunks * CHUNK && memcmp(result, plain, job.out_size) == 0);
        for (size_t at = job.out_size; at + 16 * gc_units(size, SEALED) < size; at++)
            CHECK(result[at] == 0xa5);
        snprintf(text, sizeof text, "chunk %zu (plaintext byte %zu)", good_chunks, job.out_size);
        CHECK(strstr(gc_failure(), text));
    }
}

static void only_verified_chunks_are_released(void)
{
    check_fill(plain, sizeof plain, &seed);
    size_t size =
        reference_seal(aead, key, base_nonce, 0, true, sealed, plain, (CHUNKS - 1) * CHUNK + 5);
    const size_t flips[] = {0, CHUNK - 1, CHUNK, SEALED - 1, 13 * SEALED + 77, size - 17, size - 1};
    for (size_t i = 0; i < GC_COUNT(flips); i++) {
        sealed[flips[i]] ^= 0x80;
        expect_rejection(size, flips[i] / SEALED);
        sealed[flips[i]] ^= 0x80;
    }
    expect_rejection(0, 0);
    expect_rejection(15, 0);
    expect_rejection(2 * SEALED, aead == &gc_aead_age ? 1 : 2);
    expect_rejection(2 * SEALED + 15, 2);
    expect_rejection(2 * SEALED + 16, 2);
    if (aead != &gc_aead_age)
        return;

    reference_seal(aead, key, base_nonce, 2, true, sealed + 2 * SEALED, plain,
                   0); /* authentic, but empty */
    expect_rejection(2 * SEALED + 16, 2);
}

static void open_in_slot(struct gc_gpu *gpu, struct gc_job *job)
{
    struct gc_slot *slot;
    CHECK_OK(gc_slot_take(gpu, &slot, gc_gpu_job_room(job)));
    CHECK_OK(gpu->driver->upload(gpu, slot->queue, slot->in, 0, job->in, job->in_size));
    CHECK_OK(gc_gpu_launch_job(gpu, slot->queue, job, slot->out, slot->in, &slot->verdicts));
    CHECK_OK(
        gpu->driver->download(gpu, slot->queue, result, slot->out, 0, gc_job_output_size(job)));
    CHECK_OK(gc_slot_wait(gpu, slot, GC_OK));
    CHECK(gc_gpu_conclude_job(job, &slot->verdicts) == GC_ERR_AUTH && job->out_size == CHUNK);

    /* Had the next launch not run, the verdicts that this one left would approve nothing. */
    CHECK_OK(gc_verdicts_reset(gpu, &slot->verdicts, gc_job_chunk_count(job)));
    CHECK_OK(gc_slot_wait(gpu, slot, gc_verdicts_fetch(gpu, slot->queue, &slot->verdicts)));
    CHECK(gc_verdicts_passed(&slot->verdicts) == 0);
    gc_slot_give_back(gpu, slot);
}

static void a_failed_chunk_is_zeroed_on_the_device(void)
{
    const struct gc_cipher *cipher;
    struct gc_job job = {.last = true, .in = sealed};
    bool tested = false;

    check_fill(plain, 3 * CHUNK, &seed);
    job.in_size = reference_seal(aead, key, base_nonce, 0, true, sealed, plain, 3 * CHUNK);
    sealed[SEALED + 9] ^= 1;
    memset(plain + CHUNK, 0, CHUNK);
    CHECK_OK(gc_cipher_of_aead(&cipher, aead));
    CHECK_OK(gc_key_create(&job.key, cipher, GC_DECRYPT, key, base_nonce));
    for (const struct test_engine *on = engines; on->engine; on++) {
        if (!on->gpu)
            continue;
        CONTEXT("%s", on->name);
        open_in_slot((struct gc_gpu *)gc_engine_device(on->engine), &job);
        CHECK(memcmp(result, plain, 3 * CHUNK) == 0);
        tested = true;
    }
    gc_key_destroy(job.key);
    if (!tested)
        SKIP("there is no GPU back end");
}

static void gcm_stops_at_its_limit_of_chunks(void)
{
    struct gc_job job = {.offset = (((uint64_t)1 << 38) - 1) * CHUNK,
                         .last = true,
                         .in = plain,
                         .in_size = CHUNK - 1};

    CHECK_OK(run(engines, GC_ENCRYPT, &job));
    job.in_size = CHUNK;
    CHECK(run(engines, GC_ENCRYPT, &job) == GC_ERR_LENGTH);
    job.offset = ((uint64_t)1 << 38) * SEALED;
    CHECK(run(engines, GC_DECRYPT, &job) == GC_ERR_LENGTH);
}

/* The kernel derives r, so only here can it be chosen: large, or 1 to land next to the modulus. */
static void poly1305_is_right_at_its_extremes(void)
{
    for (int trial = 0; trial < 4000; trial++) {
        gc_u32 secret[8], blocks[8][4], tag[4];
        size_t count = 1 + trial / 4 % 8;
        uint8_t wanted[16];

        memset(secret, 0xff, sizeof secret);
        memset(blocks, 0xff, sizeof blocks);
        blocks[0][0] -= trial / 32;
        if (trial % 4 == 1)
            check_fill(secret, sizeof secret, &seed);
        if (trial % 4 >= 2)
            memcpy(secret, (gc_u32[4]){trial % 4 - 1}, 16);

        poly_number sum = {{0}};
        for (size_t i = 0; i < count; i++)
            sum = poly_multiply(poly_add(sum, poly_from_words(blocks[i], 1)), poly_clamp(secret));
        poly_tag(tag, sum, secret + 4);
        CHECK(EVP_Q_mac(NULL, "POLY1305", NULL, NULL, NULL, secret, sizeof secret,
                        (const uint8_t *)blocks, 16 * count, wanted, sizeof wanted, NULL));
        CHECK(memcmp(tag, wanted, sizeof tag) == 0);
    }
}

static void test_aead(const struct gc_aead *each)
{
    printf("# %s\n", (aead = each)->name);
    RUN(a_failed_chunk_is_zeroed_on_the_device);
    if (aead == &gc_aead_gcm_256) /* slow engines have run the tests below with GCM-128 */
        engines_close_slow();
    RUN(every_size_matches_libcrypto);
    RUN(the_nonce_counts_through_all_its_bytes);
    RUN(ciphertext_of_all_ones_carries_right);
    RUN(only_verified_chunks_are_released);
}

int main(void)
{
    engines = engines_open(false);
    test_aead(&gc_aead_age);
    RUN(poly1305_is_right_at_its_extremes);
    test_aead(&gc_aead_gcm_128);
    engines_close();

    engines = engines_open(true); /* GCM's kernels differ with the layout of the tables */
    test_aead(&gc_aead_gcm_256);
    RUN(gcm_stops_at_its_limit_of_chunks);
    engines_close();
    return check_end();
}
