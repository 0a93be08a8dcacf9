/*
 * known-answers [-n BLOCKS [-d]] FILE...: runs published rows both ways on every back end that
 * takes them. A file is named CIPHER.tsv and holds a heading, then key, IV, plaintext and
 * ciphertext in hex. An AEAD's rows go on with the associated data and the tag, and a seventh field
 * marks a forgery.
 *
 * With -n the rows are Monte Carlo tests: the plaintext is the first of BLOCKS inputs, and the
 * ciphertext the last output. With -d it is the other way round.
 */
#include <openssl/crypto.h>
#include <string.h>
#include <unistd.h>

#include "kernels/base/numbers.h"
#include "kernels/operations/records.h"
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
    for (struct field *field = row; field < row + FIELDS; field++)
        field->size = 0;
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

static struct gc_column column_of(int field)
{
    return (struct gc_column){.data = row[field].bytes, .size = row[field].size};
}

/* The row as a batch of one record. A forgery is only opened, and must give zeros. */
static unsigned check_record(const char *aead)
{
    static const uint8_t zeros[MOST];
    uint8_t out[MOST], tag[GC_RECORD_TAG_SIZE];
    size_t size = row[ENCRYPTED].size;
    bool forged = row[FORGED].size > 0, passed;
    unsigned runs = 0;

    for (const struct test_engine *on = engines; on->engine; on++) {
        for (enum gc_direction way = forged ? GC_DECRYPT : GC_ENCRYPT; way <= GC_DECRYPT; way++) {
            struct gc_batch batch = {gc_records_operation(aead, way), 1, &passed,
                                     .columns = {[GC_MESSAGE_KEY] = column_of(KEY),
                                                 [GC_MESSAGE_IV] = column_of(IV),
                                                 [GC_MESSAGE_INPUT] = column_of(PLAIN + way),
                                                 [GC_MESSAGE_OUTPUT] = {.data = out, .size = size},
                                                 [GC_RECORD_ASSOCIATED] = column_of(ASSOCIATED),
                                                 [GC_RECORD_TAG] = column_of(TAG)}};
            memset(out, 0xa5, size);
            if (way == GC_ENCRYPT)
                batch.columns[GC_RECORD_TAG].data = memset(tag, 0xa5, sizeof tag);
            CHECK(gc_engine_run_batch(on->engine, &batch) == (forged ? GC_ERR_AUTH : GC_OK));
            CHECK(memcmp(out, forged ? zeros : row[ENCRYPTED - way].bytes, size) == 0);
            CHECK(way == GC_DECRYPT || memcmp(tag, row[TAG].bytes, sizeof tag) == 0);
            runs++;
        }
    }
    return runs;
}

/* A row without associated data is the only chunk of a stream whose base nonce is the IV. */
static unsigned check_gcm_row(const struct gc_cipher *cipher)
{
    struct field *sealed = &row[ENCRYPTED];
    uint8_t out[MOST];
    unsigned runs = 0;

    CHECK(row[TAG].size == BLOCK);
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
    const struct gc_aead *aead =
        strcmp(name, "chacha20-poly1305") == 0 ? &gc_aead_age : gc_aead_named(name);
    CHECK_OK(aead ? gc_cipher_of_aead(&cipher, aead) : gc_cipher_find(&cipher, name));
    twin = cipher;
    bool has_twin = gc_cipher_bitsliced(&twin) == GC_OK;

    FILE *file = fopen(path, "r");
    CHECK(file && getline(&line, &capacity, file) > 0);
    while (getline(&line, &capacity, file) > 0) {
        CONTEXT("%s, row %u", name, ++rows);
        parse_row(line);
        if (monte_carlo.blocks)
            expand_monte_carlo_row(cipher);
        runs += aead ? check_record(name) : check_row(cipher, row[IV].bytes);
        if (aead && aead != &gc_aead_age && row[ASSOCIATED].size == 0)
            runs += check_gcm_row(cipher);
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
