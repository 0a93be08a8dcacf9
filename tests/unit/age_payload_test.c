/* The rules on the order of chunks, tried with chunks that each have a right tag. */
#include <sys/mman.h>
#include <unistd.h>

#include "io/pipeline/transfer.h"
#include "tests/support/age_forge.h"
#include "tests/support/check.h"

enum { FULL = 65536 };

static struct gc_age_key *identity;

struct chunk {
    uint8_t index;
    bool final;
    size_t size;
};

static gc_status open_payload(struct gc_engine *engine, enum gc_pipeline pipeline,
                              const struct forgery *file)
{
    struct gc_input input = {0};
    struct gc_output output = {0}; /* never committed, so it never has its name */
    struct gc_age_header header;
    struct gc_transfer transfer = {.engine = engine,
                                   .input = &input,
                                   .output = &output,
                                   .pipeline = pipeline,
                                   .may_map = true};

    int fd = memfd_create("forgery", 0);
    CHECK(pwrite(fd, file->bytes, file->size, 0) == (ssize_t)file->size);
    CHECK_OK(gc_input_adopt(&input, fd, "forgery"));
    CHECK_OK(gc_age_header_read(&header, &input.source));
    CHECK_OK(gc_age_open(&transfer.key, &header, identity));
    CHECK_OK(gc_output_open(&output, "opened-forgery", &(struct gc_output_options){0}));
    gc_status status = gc_transfer_run(&transfer);
    gc_output_release(&output);
    gc_key_destroy(transfer.key);
    gc_age_header_release(&header);
    gc_input_close(&input);
    return status;
}

static void expect_chunks(gc_status status, const struct chunk *chunks, size_t count)
{
    static const uint8_t plaintext[FULL];
    struct forged_stanza stanza = forge_x25519();
    struct forgery file = {0};
    struct gc_engine *engine;

    forge_text(&file, GC_AGE_VERSION "\n-> X25519 %s\n%s\n", stanza.argument, stanza.body);
    forge_header_end(&file);
    for (size_t i = 0; i < count; i++)
        forge_chunk(&file, chunks[i].index, chunks[i].final, plaintext, chunks[i].size);

    CHECK_OK(gc_engine_open(&engine, &(struct gc_engine_config){.backend = "cpu"}));
    for (enum gc_pipeline pipeline = 0; gc_pipeline_names[pipeline]; pipeline++) {
        CONTEXT("%zu chunks in %zu bytes, %s", count, file.size, gc_pipeline_names[pipeline]);
        CHECK(open_payload(engine, pipeline, &file) == status);
    }
    gc_engine_close(engine);
    free(file.bytes);
}

#define CHUNKS(...) \
    (const struct chunk[]){__VA_ARGS__}, GC_COUNT(((const struct chunk[]){__VA_ARGS__}))

static void forged_payloads_open(void)
{
    expect_chunks(GC_OK, CHUNKS({0, true, 0}));
    expect_chunks(GC_OK, CHUNKS({0, true, FULL}));
    expect_chunks(GC_OK, CHUNKS({0, false, FULL}, {1, true, 1}));
}

static void there_must_be_a_final_chunk(void)
{
    expect_chunks(GC_ERR_AUTH, NULL, 0);
    expect_chunks(GC_ERR_AUTH, CHUNKS({0, false, 5}));
    expect_chunks(GC_ERR_AUTH, CHUNKS({0, false, FULL}, {1, false, FULL}));
}

static void the_final_chunk_is_empty_only_if_all_is(void)
{
    expect_chunks(GC_ERR_AUTH, CHUNKS({0, false, FULL}, {1, true, 0}));
}

static void nothing_follows_the_final_chunk(void)
{
    expect_chunks(GC_ERR_AUTH, CHUNKS({0, true, FULL}, {1, true, 1}));
    expect_chunks(GC_ERR_AUTH, CHUNKS({0, true, 5}, {1, true, 1}));
}

static void chunks_are_full_and_in_order(void)
{
    expect_chunks(GC_ERR_AUTH, CHUNKS({0, false, FULL - 1}, {1, true, 1}));
    expect_chunks(GC_ERR_AUTH, CHUNKS({1, false, FULL}, {0, false, FULL}, {2, true, 1}));
    expect_chunks(GC_ERR_AUTH, CHUNKS({1, true, 1}));
}

static void the_plaintext_size_follows_from_the_length(void)
{
    uint64_t next = 0, size;

    for (uint64_t sealed = 0; next <= (uint64_t)3 * FULL; sealed++) {
        bool possible = sealed == next + 16 * gc_max(1, gc_units(next, FULL));
        CHECK(gc_aead_plaintext_size(&gc_aead_age, &size, sealed) == possible);
        if (possible)
            CHECK(size == next++);
    }
}

int main(void)
{
    CHECK_OK(gc_age_key_from_bech32(&identity, FORGE_IDENTITY, GC_AGE_IDENTITY));
    RUN(forged_payloads_open);
    RUN(there_must_be_a_final_chunk);
    RUN(the_final_chunk_is_empty_only_if_all_is);
    RUN(nothing_follows_the_final_chunk);
    RUN(chunks_are_full_and_in_order);
    RUN(the_plaintext_size_follows_from_the_length);
    gc_age_keys_free(identity);
    return check_end();
}
