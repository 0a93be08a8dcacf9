/* Every pipeline on every back end: chunk edges, headers, padding and ranges. */
#include <string.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/engines.h"
#include "tests/support/reference.h"
#include "tests/support/scratch.h"

enum { MOST = 600000, ROOM = MOST + 1024 };

static const struct test_engine *engines;
static uint64_t seed = 3;
static uint8_t key[GC_MAX_KEY_SIZE], iv[GC_MAX_IV_SIZE];

/* Both files start with the same header, which the pipelines must step over. */
static struct {
    const struct gc_cipher *cipher;
    size_t header_size, size[2];
    uint8_t bytes[2][ROOM]; /* by the direction that reads them */
} sample;

static const char *const files[] = {[GC_ENCRYPT] = "plain", [GC_DECRYPT] = "encrypted"};

static void save_sample(void)
{
    for (int i = 0; i < 2; i++)
        scratch_write(files[i], sample.bytes[i], sample.header_size + sample.size[i]);
}

static void make_sample(const char *name, size_t header_size, size_t size, bool pad)
{
    const struct gc_cipher *cipher;
    uint8_t *plain = sample.bytes[GC_ENCRYPT] + header_size;

    CHECK_OK(gc_aead_named(name) ? gc_cipher_of_aead(&cipher, gc_aead_named(name))
                                 : gc_cipher_find(&cipher, name));
    size_t padding =
        pad && gc_cipher_pads(cipher) ? cipher->block_size - size % cipher->block_size : 0;
    check_fill(sample.bytes[GC_ENCRYPT], header_size + size, &seed);
    memset(plain + size, (int)padding, padding);
    memcpy(sample.bytes[GC_DECRYPT], sample.bytes[GC_ENCRYPT], header_size);

    sample.cipher = cipher;
    sample.header_size = header_size;
    sample.size[GC_ENCRYPT] = size;
    sample.size[GC_DECRYPT] = reference_encrypt(
        cipher, key, iv, sample.bytes[GC_DECRYPT] + header_size, plain, size + padding);
    save_sample();
}

/* Unless `wanted` is GC_OK there must be no output; else it is the range of the other file. */
static void expect_on(struct gc_transfer transfer, enum gc_direction direction, gc_status wanted)
{
    static uint8_t expected[ROOM];
    const uint8_t *other = sample.bytes[!direction];
    size_t header_size = sample.header_size, size = sample.size[!direction], from = 0;

    if (transfer.range) {
        from = gc_min(transfer.range->offset, size);
        size = gc_min(transfer.range->length, size - from);
    }
    memcpy(expected, other, header_size);
    memcpy(expected + header_size, other + header_size + from, size);

    CHECK_OK(gc_key_create(&transfer.key, sample.cipher, direction, key, iv));
    CHECK(scratch_transfer(transfer, files[direction], "result", header_size) == wanted);
    CHECK(wanted == GC_OK ? scratch_holds("result", expected, header_size + size)
                          : access("result", F_OK) != 0);
    gc_key_destroy(transfer.key);
}

static void expect(struct gc_transfer transfer, enum gc_direction direction, gc_status wanted)
{
    for (const struct test_engine *on = engines; on->engine; on++) {
        if (gc_engine_admit(on->engine, sample.cipher, direction) == GC_ERR_UNSUPPORTED ||
            (wanted == GC_OK && (transfer.pad || sample.cipher->aead) && !engine_takes_case(on)))
            continue;
        transfer.engine = on->engine;
        transfer.allows_tiny_chunks = true;
        for (transfer.pipeline = 0; gc_pipeline_names[transfer.pipeline]; transfer.pipeline++) {
            CONTEXT("%s, %s, %s, direction %d, %zu + %zu bytes in chunks of %zu", on->name,
                    gc_pipeline_names[transfer.pipeline], sample.cipher->name, direction,
                    sample.header_size, sample.size[direction], transfer.chunk_size);
            expect_on(transfer, direction, wanted);
        }
    }
}

static void expect_both_ways(struct gc_transfer transfer)
{
    expect(transfer, GC_ENCRYPT, GC_OK);
    expect(transfer, GC_DECRYPT, GC_OK);
}

static void sizes_around_each_chunk_edge(void)
{
    static const char *const names[] = {"aes-128-ecb", "aes-192-cbc",  "aes-256-ctr", "aes-128-cfb",
                                        "aes-128-ofb", "des-ede3-cbc", "chacha20"};
    static const int offsets[] = {0, 1, 15, 16, 17, -17, -16, -15, -1};
    enum { CHUNK = 128 };

    for (size_t i = 0; i < GC_COUNT(names); i++) {
        for (size_t n = 0; n < 3 * GC_COUNT(offsets); n++) {
            int size = (int)(n / GC_COUNT(offsets)) * CHUNK + offsets[n % GC_COUNT(offsets)];
            if (size < 0)
                continue;
            make_sample(names[i], n % 3 ? 16 : n % 2 * 21, (size_t)size, true);
            expect_both_ways((struct gc_transfer){.pad = true, .chunk_size = CHUNK});
        }
    }
}

static void the_chunk_size_changes_nothing(void)
{
    static const size_t sizes[] = {0, 4099, 65536, GC_MAX_CHUNK_SIZE};
    for (size_t i = 0; i < GC_COUNT(sizes); i++) {
        make_sample("aes-128-cbc", 16, MOST - i, true);
        expect_both_ways((struct gc_transfer){.pad = true, .chunk_size = sizes[i]});
    }
    make_sample("aes-128-cbc", 16, 100, true);
    expect_both_ways((struct gc_transfer){.pad = true, .chunk_size = 1});
}

static void sealed_sizes_around_each_edge(void)
{
    for (size_t n = 1; n < 12; n++) {
        make_sample("age", 184, n / 3 * gc_aead_age.chunking.chunk_size + n % 3 - 1, false);
        expect_both_ways((struct gc_transfer){.chunk_size = n % 2});
        make_sample("aes-256-gcm", 56, n / 3 * gc_aead_gcm_256.chunking.chunk_size + n % 3 - 1,
                    false);
        expect_both_ways((struct gc_transfer){.chunk_size = n % 2});
    }
}

static void without_padding_only_whole_blocks_pass(void)
{
    make_sample("aes-128-ecb", 0, 0, false);
    expect_both_ways((struct gc_transfer){0});
    expect((struct gc_transfer){.pad = true}, GC_DECRYPT, GC_ERR_LENGTH);

    make_sample("aes-128-ecb", 0, 256, false);
    expect_both_ways((struct gc_transfer){.chunk_size = 64});
    sample.size[GC_ENCRYPT] = sample.size[GC_DECRYPT] = 255;
    save_sample();
    expect((struct gc_transfer){.chunk_size = 64}, GC_ENCRYPT, GC_ERR_LENGTH);
    expect((struct gc_transfer){.chunk_size = 64}, GC_DECRYPT, GC_ERR_LENGTH);
    expect((struct gc_transfer){.pad = true, .chunk_size = 64}, GC_DECRYPT, GC_ERR_LENGTH);
}

static void every_padding_byte_is_checked(void)
{
    for (int wrong = 0; wrong < 18; wrong++) {
        make_sample("aes-128-cbc", 0, 64, false);
        uint8_t *plain = sample.bytes[GC_ENCRYPT];
        memset(plain + 32, wrong == 17 ? 17 : wrong == 16 ? 0 : 16, 32);
        if (wrong < 16)
            plain[48 + wrong] = 15;
        reference_encrypt(sample.cipher, key, iv, sample.bytes[GC_DECRYPT], plain, 64);
        save_sample();
        expect((struct gc_transfer){.pad = true, .chunk_size = 32}, GC_DECRYPT, GC_ERR_PADDING);
    }
}

/* A place in a stream of `size`: often at the edge of a unit or of the stream, or past it. */
static uint64_t draw_place(size_t size, size_t unit)
{
    uint64_t draw = check_random(&seed), anywhere = draw / 64 % (size + 2 * unit);
    const uint64_t edges[] = {0, size, gc_round_down(anywhere, unit), anywhere};
    return draw % 61 == 0 ? UINT64_MAX : gc_max(edges[draw % 4] + draw / 4 % 3, 1) - 1;
}

static void ranges_give_that_part_of_the_plaintext(void)
{
    static const char *const names[] = {"aes-128-ecb", "aes-128-cbc", "aes-128-cfb", "aes-128-ctr",
                                        "aes-128-ofb", "chacha20",    "age",         "aes-256-gcm"};
    for (size_t trial = 0; trial < 50 * GC_COUNT(names); trial++) {
        const char *name = names[trial % GC_COUNT(names)];
        size_t unit = gc_aead_named(name) ? gc_aead_named(name)->chunking.chunk_size : 64;
        size_t size = gc_min(draw_place(4 * unit, unit), 6 * unit);
        struct gc_range range = {draw_place(size, unit), draw_place(size, unit)};

        make_sample(name, trial % 2 * 16, size, true);
        expect((struct gc_transfer){.pad = true, .range = &range, .chunk_size = trial % 3 * 64},
               GC_DECRYPT, GC_OK);
    }
}

static void a_sealed_range_needs_the_final_chunk(void)
{
    for (int gcm = 0; gcm < 2; gcm++) {
        make_sample(gcm ? "aes-256-gcm" : "age", 0, 3 * gc_aead_age.chunking.chunk_size, false);
        sample.bytes[GC_DECRYPT][sample.size[GC_DECRYPT] - 1] ^= 1;
        save_sample();
        expect((struct gc_transfer){.range = &(struct gc_range){0, 1}}, GC_DECRYPT, GC_ERR_AUTH);
    }
}

int main(void)
{
    scratch_enter();
    engines = engines_open(false);
    check_fill(key, sizeof key, &seed);
    check_fill(iv, sizeof iv, &seed);

    RUN(sizes_around_each_chunk_edge);
    RUN(the_chunk_size_changes_nothing);
    RUN(sealed_sizes_around_each_edge);
    RUN(without_padding_only_whole_blocks_pass);
    RUN(every_padding_byte_is_checked);
    RUN(ranges_give_that_part_of_the_plaintext);
    RUN(a_sealed_range_needs_the_final_chunk);
    engines_close();
    return check_end();
}
