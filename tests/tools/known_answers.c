/*
 * known-answers [-n BLOCKS [-d]] FILE...: runs published rows both ways on every back end that
 * takes them. A file is named CIPHER.tsv and holds a heading, then key, IV, plaintext and
 * ciphertext in hex. Rows of chacha20-poly1305.tsv go on with the associated data and the tag.
 * So do those of aes-128-gcm.tsv and aes-256-gcm.tsv, where a seventh field marks a forgery.
 *
 * With -n the rows are Monte Carlo tests: the plaintext is the first of BLOCKS inputs, and the
 * ciphertext the last output. With -d it is the other way round.
 */
#include <openssl/crypto.h>
#include <string.h>
#include <unistd.h>

#include "kernels/base/numbers.h"
#include "kernels/modes/poly1305.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"

enum {
    KEY,
    IV,
    PLAIN,
    ENCRYPTED,
    ASSOCIATED,
    TAG,
    FORGED,
    FIELDS,
    BLOCK = 16,
    MOST = 10000 * BLOCK
};

static struct field {
    uint8_t bytes[MOST];
    size_t size;
} row[FIELDS];

static const struct test_engine *engines;

static struct {
    size_t blocks; /* 0 for plain rows */
    enum gc_direction direction;
    struct gc_engine *cpu;
} monte_carlo = {.direction = GC_ENCRYPT};

static void parse_row(char *line)
{
    for (struct field *field = row; field < row + FIELDS; field++) {
        memset(field->bytes, 0, field->size); /* Poly1305 reads the zeros after a field's end */
        field->size = 0;
    }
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

/* A row without associated data is the only chunk of a stream whose base nonce is the IV. */
static unsigned check_gcm_row(const struct gc_cipher *cipher)
{
    struct field *sealed = &row[ENCRYPTED];
    uint8_t out[MOST];
    unsigned runs = 0;

    CHECK(row[ASSOCIATED].size == 0 && row[TAG].size == BLOCK);
    memcpy(sealed->bytes + sealed->size, row[TAG].bytes, BLOCK);
    sealed->size += BLOCK;
    if (row[FORGED].size == 0)
        return check_row(cipher, row[IV].bytes);

    struct gc_job job = {.last = true, .in = sealed->bytes, .in_size = sealed->size, .out = out};
    CHECK_OK(gc_key_create(&job.key, cipher, GC_DECRYPT, row[KEY].bytes, row[IV].bytes));
    for (const struct test_engine *on = engines; on->engine; on++, runs++)
        CHECK(gc_engine_run(on->engine, &job) == GC_ERR_AUTH && job.out_size == 0);
    gc_key_destroy(job.key);
    return runs;
}

/*
 * Each input of a Monte Carlo row depends on earlier outputs, so the CPU makes them a block at a
 * time. Once the last output matches, the row is replaced by the whole message, for check_row().
 */
static void expand_monte_carlo_row(const struct gc_cipher *cipher)
{
    enum gc_direction way = monte_carlo.direction;
    struct field *in = &row[PLAIN + way], *out = &row[ENCRYPTED - way];
    size_t size = monte_carlo.blocks * BLOCK;
    struct gc_job job = {.in_size = BLOCK};
    uint8_t wanted[BLOCK];

    CHECK(in->size == BLOCK && out->size == BLOCK && size <= MOST);
    memcpy(wanted, out->bytes, BLOCK);
    CHECK_OK(gc_key_create(&job.key, cipher, way, row[KEY].bytes, row[IV].bytes));
    for (size_t at = 0; at < size; at += BLOCK) {
        if (at > 0) {
            const uint8_t *next = out->bytes + at - BLOCK;
            if (cipher->mode != GC_MODE_ECB)
                next = at == BLOCK ? row[IV].bytes : next - BLOCK;
            memcpy(in->bytes + at, next, BLOCK);
            memcpy(job.previous, in->bytes + at - BLOCK, BLOCK);
        }
        job.offset = at;
        job.in = in->bytes + at;
        job.out = out->bytes + at;
        CHECK_OK(gc_engine_run(monte_carlo.cpu, &job));
    }
    gc_key_destroy(job.key);
    CHECK(memcmp(out->bytes + size - BLOCK, wanted, BLOCK) == 0);
    in->size = out->size = size;
}

static void check_file(const char *path)
{
    char name[64], *line = NULL;
    size_t capacity = 0;
    unsigned rows = 0, runs = 0;
    const struct gc_cipher *cipher, *twin;

    snprintf(name, sizeof name, "%.*s", (int)strcspn(basename(path), "."), basename(path));
    bool authenticated = strcmp(name, "chacha20-poly1305") == 0;
    const struct gc_aead *aead = gc_aead_named(name);
    CHECK_OK(aead ? gc_cipher_of_aead(&cipher, aead)
                  : gc_cipher_find(&cipher, authenticated ? "chacha20" : name));
    twin = cipher;
    bool has_twin = gc_cipher_bitsliced(&twin) == GC_OK;

    FILE *file = fopen(path, "r");
    CHECK(file && getline(&line, &capacity, file) > 0);
    while (getline(&line, &capacity, file) > 0) {
        CONTEXT("%s, row %u", name, ++rows);
        parse_row(line);
        if (monte_carlo.blocks)
            expand_monte_carlo_row(cipher);
        runs += authenticated ? check_authenticated_row(cipher)
                : aead        ? check_gcm_row(cipher)
                              : check_row(cipher, row[IV].bytes);
        runs += has_twin ? check_row(twin, row[IV].bytes) : 0;
    }
    CHECK(rows > 0 && runs >= rows);
    printf("ok %s: %u rows, %u runs\n", name, rows, runs);
    check_passed++;
    free(line);
    fclose(file);
}

int main(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "dn:")) != -1;) {
        CHECK(option != '?');
        if (option == 'd')
            monte_carlo.direction = GC_DECRYPT;
        else
            monte_carlo.blocks = strtoul(optarg, NULL, 10);
    }
    engines = engines_open(false);
    CHECK_OK(gc_engine_open(&monte_carlo.cpu, &(struct gc_engine_config){.backend = "cpu"}));
    for (int i = optind; i < argc; i++)
        check_file(argv[i]);
    gc_engine_close(monte_carlo.cpu);
    engines_close();
    return check_end();
}
