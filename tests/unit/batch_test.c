/* Batches on every back end: each operation's sample, and the shapes that columns can have. */
#include <nettle/sha2.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/hash/columns.h"
#include "kernels/job/sample.h"
#include "kernels/operations/table.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"

static const struct test_engine *engines;

static void every_operation_agrees_with_the_cpu(void)
{
    struct gc_engine *cpu;

    CHECK_OK(gc_engine_open(&cpu, &(struct gc_engine_config){.backend = "cpu"}));
    for (const struct gc_operation *const *operation = gc_operations; *operation; operation++) {
        EACH_ENGINE (each) {
            struct gc_sample sample;
            CONTEXT("%s on %s", (*operation)->name, each->name);
            CHECK_OK(gc_sample_make(&sample, *operation, (*operation)->test_items, false));
            CHECK(gc_engine_run_batch(each->engine, &sample.batch) ==
                  ((*operation)->rejects ? GC_ERR_AUTH : GC_OK));
            CHECK_OK(gc_sample_verify(&sample, gc_engine_device(each->engine),
                                      gc_engine_device(cpu), 1));
            gc_sample_release(&sample);
        }
    }
    gc_engine_close(cpu);
}

static void hash_with_nettle(uint8_t *digest, size_t size, struct gc_bytes message)
{
    if (size == SHA256_DIGEST_SIZE) {
        struct sha256_ctx context;
        sha256_init(&context);
        sha256_update(&context, message.size, message.data);
        sha256_digest(&context, size, digest);
    } else {
        struct sha512_ctx context;
        sha512_init(&context);
        sha512_update(&context, message.size, message.data);
        sha512_digest(&context, size, digest);
    }
}

static void check_digests(const struct gc_operation *operation, struct gc_column messages,
                          size_t count)
{
    size_t size = operation->columns[GC_HASH_DIGEST].size;
    uint8_t *digests = malloc(count * size), wanted[SHA512_DIGEST_SIZE];
    bool *passed = malloc(count);
    struct gc_batch batch = {operation, count, passed,
                             .columns = {messages, {digests, .size = size}}};

    CHECK(digests && passed);
    EACH_ENGINE (each) {
        memset(digests, 0, count * size);
        CONTEXT("%s on %s", operation->name, each->name);
        CHECK_OK(gc_engine_run_batch(each->engine, &batch));
        for (size_t i = 0; i < count; i++) {
            hash_with_nettle(wanted, size, gc_batch_bytes(&batch, GC_HASH_MESSAGE, i));
            CHECK(passed[i] && memcmp(digests + i * size, wanted, size) == 0);
        }
    }
    free(digests);
    free(passed);
}

static uint8_t text[1 << 20];

static void every_length_to_300_hashes_as_in_nettle(void)
{
    uint32_t offsets[302] = {3};

    for (uint32_t i = 0; i <= 300; i++)
        offsets[i + 1] = offsets[i] + i;
    struct gc_column arrow = {text, sizeof text, offsets, .narrow = true};
    check_digests(&gc_operation_sha256, arrow, 301);
    check_digests(&gc_operation_sha512, arrow, 301);
}

static void columns_may_be_plain_shared_or_empty(void)
{
    check_digests(&gc_operation_sha256, (struct gc_column){.data = text + 1, .size = 77}, 1000);
    check_digests(&gc_operation_sha256, (struct gc_column){text, 200, .shared = true}, 3);
    check_digests(&gc_operation_sha256, (struct gc_column){0}, 1);
}

/* More bytes than one slice of a GPU holds, in items that overlap and come in no order. */
static void mixed_lengths_keep_their_places(void)
{
    enum { COUNT = 3000 };
    static uint64_t offsets[COUNT], sizes[COUNT];
    uint64_t seed = 2;

    for (size_t i = 0; i < COUNT; i++) {
        sizes[i] = i % 150 == 7 ? sizeof text - i : check_random(&seed) % (2u << i % 12);
        offsets[i] = check_random(&seed) % (sizeof text - sizes[i] + 1);
    }
    check_digests(&gc_operation_sha256,
                  (struct gc_column){text, sizeof text, offsets, .sizes = sizes}, COUNT);
}

static void refuses(struct gc_column messages, struct gc_column digests, const char *words)
{
    bool passed[2] = {true, true};
    struct gc_batch batch = {&gc_operation_sha256, 2, passed, .columns = {messages, digests}};

    CONTEXT("%s", words);
    CHECK(gc_engine_run_batch(engines->engine, &batch) == GC_ERR_ARGUMENT);
    CHECK(strstr(gc_failure(), words) && !passed[0] && !passed[1]);
}

static void a_malformed_batch_is_refused(void)
{
    static const uint64_t past[] = {0, 5, 11}, backwards[] = {0, 5, 4}, huge[] = {1, UINT64_MAX};
    uint8_t out[64];
    struct gc_column messages = {.data = text, .size = 10}, digests = {.data = out, .size = 32};

    refuses((struct gc_column){text, 10, .offsets = past}, digests, "item 1 lies outside");
    refuses((struct gc_column){text, 10, .offsets = backwards}, digests, "item 1 lies outside");
    refuses((struct gc_column){text, 10, past, .sizes = huge}, digests, "item 1 lies outside");
    refuses((struct gc_column){.size = 10}, digests, "no buffer for the message");
    refuses(messages, (struct gc_column){.data = out, .size = 31}, "31 bytes, not 32");
    refuses(messages, (struct gc_column){out, 32, .shared = true}, "cannot share the digest");
}

int main(void)
{
    check_fill(text, sizeof text, &(uint64_t){1});
    engines = engines_open(false);
    RUN(every_operation_agrees_with_the_cpu);
    RUN(every_length_to_300_hashes_as_in_nettle);
    RUN(columns_may_be_plain_shared_or_empty);
    RUN(mixed_lengths_keep_their_places);
    RUN(a_malformed_batch_is_refused);
    engines_close();
    return check_end();
}
