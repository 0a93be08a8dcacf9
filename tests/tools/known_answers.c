/*
 * known-answers FILE...: runs published rows both ways on every back end that takes them.
 * A file is named CIPHER.tsv and holds a heading, then key, IV, plaintext and ciphertext in hex.
 * Rows of chacha20-poly1305.tsv go on with the associated data and the tag.
 */
#include <openssl/crypto.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/modes/poly1305.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"

enum { KEY, IV, PLAIN, ENCRYPTED, ASSOCIATED, TAG, FIELDS, MOST = 16384 };

static struct field {
    uint8_t bytes[MOST];
    size_t size;
} row[FIELDS];

static const struct test_engine *engines;

static void parse_row(char *line)
{
    memset(row, 0, sizeof row);
    for (struct field *field = row; line && field < row + FIELDS; field++) {
        const char *hex = strsep(&line, "\t\n");
        if (*hex && *hex != '-')
            CHECK(OPENSSL_hexstr2buf_ex(field->bytes, MOST, &field->size, hex, '\0'));
    }
}

/* False if the back end has no kernel for it. */
static bool transform(struct gc_engine *engine, const struct gc_cipher *cipher,
                      enum gc_direction direction, const uint8_t *iv, uint8_t *out,
                      const uint8_t *in, size_t size)
{
    struct gc_job job = {.last = true, .in = in, .in_size = size, .out = out};
    if (gc_engine_admit(engine, cipher, direction) == GC_ERR_UNSUPPORTED)
        return false;
    memset(out, 0xa5, size);
    CHECK_OK(gc_key_create(&job.key, cipher, direction, row[KEY].bytes, iv));
    CHECK_OK(gc_engine_run(engine, &job));
    gc_key_destroy(job.key);
    return true;
}

static unsigned check_row(const struct gc_cipher *cipher, const uint8_t *iv)
{
    uint8_t out[MOST];
    unsigned runs = 0;

    CHECK(row[KEY].size == cipher->key_size);
    for (const struct test_engine *on = engines; on->engine; on++) {
        for (enum gc_direction way = GC_ENCRYPT; way <= GC_DECRYPT; way++) {
            const struct field *in = &row[PLAIN + way], *wanted = &row[ENCRYPTED - way];
            if (transform(on->engine, cipher, way, iv, out, in->bytes, in->size)) {
                CHECK(memcmp(out, wanted->bytes, wanted->size) == 0);
                runs++;
            }
        }
    }
    return runs;
}

/*
 * age's chunks have no associated data and a nonce of their own form, so these rows cannot go
 * through the sealing kernel whole. They go through its two halves: ChaCha20 on each back end, and
 * its Poly1305 source, compiled for the host.
 */
static unsigned check_authenticated_row(const struct gc_cipher *chacha20)
{
    uint8_t iv[16] = {0};
    gc_u32 one_time_key[8], zeros[8] = {0}, words[4], tag[4];
    struct field lengths = {.size = 16};
    const struct field *parts[] = {&row[ASSOCIATED], &row[ENCRYPTED], &lengths};
    poly_number sum = {{0}};

    memcpy(iv + 4, row[IV].bytes, 12);
    CHECK(transform(engines->engine, chacha20, GC_ENCRYPT, iv, (uint8_t *)one_time_key,
                    (const uint8_t *)zeros, sizeof zeros));
    memcpy(lengths.bytes, (uint64_t[]){row[ASSOCIATED].size, row[ENCRYPTED].size}, 16);
    for (size_t i = 0; i < GC_COUNT(parts); i++) {
        for (size_t at = 0; at < parts[i]->size; at += 16) {
            memcpy(words, parts[i]->bytes + at, 16);
            sum = poly_multiply(poly_add(sum, poly_from_words(words, 1)), poly_clamp(one_time_key));
        }
    }
    poly_tag(tag, sum, one_time_key + 4);
    CHECK(row[TAG].size > 0 && memcmp(tag, row[TAG].bytes, row[TAG].size) == 0);

    iv[0] = 1;
    return check_row(chacha20, iv);
}

static void check_file(const char *path)
{
    char name[64], *line = NULL;
    size_t capacity = 0;
    unsigned rows = 0, runs = 0;
    const struct gc_cipher *cipher, *twin;

    snprintf(name, sizeof name, "%.*s", (int)strcspn(basename(path), "."), basename(path));
    bool authenticated = strcmp(name, "chacha20-poly1305") == 0;
    if (gc_cipher_find(&cipher, authenticated ? "chacha20" : name) == GC_ERR_UNSUPPORTED) {
        printf("# skip: %s\n", gc_failure());
        check_skipped++;
        return;
    }
    twin = cipher;
    bool has_twin = gc_cipher_bitsliced(&twin) == GC_OK;

    FILE *file = fopen(path, "r");
    CHECK(file && getline(&line, &capacity, file) > 0);
    while (getline(&line, &capacity, file) > 0) {
        CONTEXT("%s, row %u", name, ++rows);
        parse_row(line);
        runs += authenticated ? check_authenticated_row(cipher) : check_row(cipher, row[IV].bytes);
        runs += has_twin ? check_row(twin, row[IV].bytes) : 0;
    }
    CHECK(rows > 0);
    printf("%s %s: %u rows, %u runs\n", runs ? "ok" : "skipped", name, rows, runs);
    ++*(runs ? &check_passed : &check_skipped);
    free(line);
    fclose(file);
}

int main(int argc, char **argv)
{
    engines = engines_open(false);
    for (int i = 1; i < argc; i++)
        check_file(argv[i]);
    engines_close();
    return check_end();
}
