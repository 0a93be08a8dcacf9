/* RSA on every back end: the kernels against libcrypto's numbers, and the schemes against its own.
 */
#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/operations/rsa_key.h"
#include "kernels/rsa/schemes.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"

enum { MOST_ITEMS = 160, MOST_SIZE = 640 };

static const struct test_engine *engines;

static BN_CTX *scratch;

/* 2^power + offset. Nearly all the limbs of these primes are all ones, or all zeros. */
struct prime {
    int power, offset;
};

static const struct prime ones512 = {512, -569}, zeros512 = {511, 111}, ones1024 = {1024, -179},
                          zeros1024 = {1023, 1155}, ones1536 = {1536, -7769},
                          zeros1536 = {1535, 699}, ones2048 = {2048, -2543},
                          zeros2048 = {2047, 2895};

static BIGNUM *plus(const BIGNUM *number, int offset)
{
    BIGNUM *sum = BN_CTX_get(scratch);
    CHECK(sum && BN_copy(sum, number));
    CHECK(offset < 0 ? BN_sub_word(sum, -offset) : BN_add_word(sum, offset));
    return sum;
}

static BIGNUM *near_power(int power, int offset)
{
    BIGNUM *number = BN_CTX_get(scratch);
    CHECK(number && BN_lshift(number, BN_value_one(), power));
    return plus(number, offset);
}

static EVP_PKEY *make_key(struct prime p, struct prime q, uint64_t exponent)
{
    EVP_PKEY *key = NULL;
    CHECK_OK(gc_rsa_key_of_primes(&key, near_power(p.power, p.offset),
                                  near_power(q.power, q.offset), exponent));
    return key;
}

static BIGNUM *part_of(const EVP_PKEY *key, const char *name)
{
    BIGNUM *part = BN_CTX_get(scratch);
    CHECK(part && EVP_PKEY_get_bn_param(key, name, &part));
    return part;
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* The raw operations */

static struct {
    struct gc_rsa_private_key key;
    uint8_t inputs[MOST_ITEMS * MOST_SIZE], outputs[MOST_ITEMS * MOST_SIZE];
    uint8_t blinds[MOST_ITEMS * MOST_SIZE];
    bool passed[MOST_ITEMS];
} raw;

static struct gc_batch raw_batch(EVP_PKEY *key, bool privately, size_t count)
{
    size_t size = (size_t)EVP_PKEY_get_size(key);
    struct gc_batch batch = {.count = count, .passed = raw.passed, .key = key, .keys_on_gpu = true};

    CHECK_OK(privately ? gc_rsa_key_export_private(&batch.operation, &raw.key, key)
                       : gc_rsa_key_export_public(&batch.operation, &raw.key.public_key, key));
    CHECK(batch.operation);
    batch.columns[GC_RSA_KEY] =
        (struct gc_column){&raw.key, batch.operation->columns[GC_RSA_KEY].size, .shared = true};
    batch.columns[GC_RSA_INPUT] = (struct gc_column){.data = raw.inputs, .size = size};
    batch.columns[GC_RSA_OUTPUT] = (struct gc_column){.data = raw.outputs, .size = size};
    if (privately)
        batch.columns[GC_RSA_BLIND] = (struct gc_column){.data = raw.blinds, .size = size};
    check_fill(raw.blinds, count * size, &(uint64_t){size});
    memset(raw.outputs, 0xaa, sizeof raw.outputs);
    return batch;
}

/* Long runs of ones and zeros, below the modulus. */
static BIGNUM *runs_of_bits(int bits, uint64_t *seed)
{
    BIGNUM *number = near_power(0, -1);
    bool one = true;

    for (int bit = 0; bit < bits - 1; bit++) {
        one ^= check_random(seed) % 90 == 0;
        CHECK(!one || BN_set_bit(number, bit));
    }
    return number;
}

/* Each hard value is the input of a public operation, and the result of a private one. */
static void compare_powers(struct prime first, struct prime second, uint64_t exponent, size_t count)
{
    EVP_PKEY *key = make_key(first, second, exponent);
    BIGNUM *n = part_of(key, OSSL_PKEY_PARAM_RSA_N), *e = part_of(key, OSSL_PKEY_PARAM_RSA_E);
    BIGNUM *p = part_of(key, OSSL_PKEY_PARAM_RSA_FACTOR1);
    BIGNUM *q = part_of(key, OSSL_PKEY_PARAM_RSA_FACTOR2), *power = BN_CTX_get(scratch);
    const BIGNUM *edges[] = {plus(n, -2), q,           near_power(BN_num_bits(n) - 1, -1),
                             p,           plus(n, -1), near_power(0, -1),
                             plus(q, -1), plus(p, 1),  BN_value_one()};
    static uint8_t roots[MOST_ITEMS * MOST_SIZE], powers[MOST_ITEMS * MOST_SIZE];
    int size = EVP_PKEY_get_size(key);
    uint64_t seed = exponent;

    if (getenv("FULL"))
        count = MOST_ITEMS;
    for (size_t i = 0; i < count; i++) {
        const BIGNUM *root = i < GC_COUNT(edges) ? edges[i] : runs_of_bits(BN_num_bits(n), &seed);
        CHECK(power && BN_mod_exp(power, root, e, n, scratch));
        CHECK(BN_bn2binpad(root, roots + i * size, size) == size);
        CHECK(BN_bn2binpad(power, powers + i * size, size) == size);
    }
    EACH_ENGINE (each) {
        for (int privately = 0; privately < 2; privately++) {
            struct gc_batch batch = raw_batch(key, privately, count);
            CONTEXT("%s of %d bits on %s", batch.operation->name, BN_num_bits(n), each->name);
            memcpy(raw.inputs, privately ? powers : roots, count * size);
            memset(raw.blinds, 0xff, size);
            CHECK_OK(gc_engine_run_batch(each->engine, &batch));
            CHECK(memcmp(raw.outputs, privately ? roots : powers, count * size) == 0);
        }
    }
    EVP_PKEY_free(key);
}

static void powers_are_right_where_carries_run_far(void)
{
    compare_powers(ones1024, zeros1024, RSA_F4, 14);
    compare_powers(zeros1024, ones1024, 3, 14);
    compare_powers(ones1536, zeros1536, 3, 4);
    compare_powers(zeros2048, ones2048, RSA_F4, 3);
}

static void primes_may_be_short_or_unequal_and_the_exponent_long(void)
{
    compare_powers(zeros512, ones512, UINT64_MAX - 58, 4);
    compare_powers(zeros512, ones1024, RSA_F4, 4);
    compare_powers(ones1536, ones512, RSA_F4, 2);
}

/* The second item's blind is zero, which would do no harm if the kernel left blinds unused. */
static void a_kernel_withholds_a_wrong_result(void)
{
    EVP_PKEY *key = make_key(ones1024, zeros1024, RSA_F4);
    unsigned char *faults[] = {NULL, raw.key.p.exponent, raw.key.q.exponent, raw.key.q_inverse,
                               raw.key.q.modulus.value};
    enum { SIZE = 256 };

    EACH_ENGINE (each) {
        for (size_t i = 0; each->gpu && i < GC_COUNT(faults); i++) {
            struct gc_batch batch = raw_batch(key, true, 2);
            CONTEXT("fault %zu on %s", i, each->name);
            memset(raw.inputs, 0x21, 2 * SIZE);
            memset(raw.blinds + SIZE, 0, SIZE);
            if (faults[i])
                faults[i][GC_RSA_MAX_SIZE - 9] ^= 4;
            CHECK(gc_engine_run_batch(each->engine, &batch) == GC_ERR_AUTH);
            CHECK(raw.passed[0] == !faults[i] && is_zero(raw.outputs, SIZE) == !raw.passed[0]);
            CHECK(!raw.passed[1] && is_zero(raw.outputs + SIZE, SIZE));
        }
    }
    EVP_PKEY_free(key);
}

/* The schemes. On the CPU they are libcrypto's from end to end. */

static const char label[] = "a label";
static uint8_t text[MOST_ITEMS * MOST_SIZE], numbers[MOST_ITEMS * MOST_SIZE];
static uint8_t opened[MOST_ITEMS * MOST_SIZE];
static uint32_t lengths[MOST_ITEMS];
static bool passed[MOST_ITEMS];
static struct gc_engine *cpu;

static struct gc_batch scheme_batch(const struct gc_operation *operation, EVP_PKEY *key,
                                    enum gc_rsa_hash hash, size_t count, size_t message_size)
{
    struct gc_batch batch = {operation,          count, passed, .parameters = {hash}, .key = key,
                             .keys_on_gpu = true};
    bool decrypting = operation == &gc_operation_rsa_decrypt;

    batch.columns[GC_RSA_MESSAGE] =
        (struct gc_column){.data = decrypting ? opened : text, .size = message_size};
    batch.columns[GC_RSA_NUMBER] =
        (struct gc_column){.data = numbers, .size = (size_t)EVP_PKEY_get_size(key)};
    if (operation->columns[GC_RSA_LABEL].name)
        batch.columns[GC_RSA_LABEL] = (struct gc_column){label, sizeof label, .shared = true};
    if (decrypting)
        batch.columns[GC_RSA_LENGTH] = (struct gc_column){.data = lengths, .size = sizeof *lengths};
    memset(opened, 0xaa, sizeof opened);
    return batch;
}

static gc_status run(struct gc_engine *engine, struct gc_batch batch)
{
    return gc_engine_run_batch(engine, &batch);
}

static void exchange(struct gc_engine *sender, struct gc_engine *receiver, EVP_PKEY *key,
                     enum gc_rsa_hash hash, size_t count, size_t size)
{
    CHECK_OK(run(sender, scheme_batch(&gc_operation_rsa_encrypt, key, hash, count, size)));
    CHECK_OK(run(receiver, scheme_batch(&gc_operation_rsa_decrypt, key, hash, count, size)));
    CHECK(memcmp(opened, text, count * size) == 0 && lengths[count - 1] == size);
}

static void oaep_crosses_to_libcrypto_and_back(void)
{
    static const size_t longest[GC_RSA_HASHES] = {126, 94, 62, 150};
    EVP_PKEY *key = make_key(ones1024, zeros512, RSA_F4);

    EACH_ENGINE (each) {
        CONTEXT("%s", each->name);
        for (enum gc_rsa_hash hash = 0; hash < GC_RSA_HASHES; hash++) {
            exchange(each->engine, cpu, key, hash, 2, longest[hash]);
            exchange(cpu, each->engine, key, hash, 2, longest[hash]);
            CHECK(run(each->engine, scheme_batch(&gc_operation_rsa_encrypt, key, hash, 1,
                                                 longest[hash] + 1)) == GC_ERR_ARGUMENT);
        }
        exchange(each->engine, cpu, key, GC_RSA_SHA256, MOST_ITEMS, 16);
        exchange(each->engine, each->engine, key, GC_RSA_SHA256, 2, 0);
        CHECK(memcmp(numbers, numbers + 192, 192) != 0);
    }
    EVP_PKEY_free(key);
}

static void add_mask(uint8_t *target, size_t size, const uint8_t *source, size_t source_size)
{
    uint8_t counted[MOST_SIZE] = {0}, mask[32];

    memcpy(counted, source, source_size);
    for (size_t i = 0; i < size; i++) {
        counted[source_size + 3] = (uint8_t)(i / sizeof mask);
        CHECK(EVP_Q_digest(NULL, "sha256", NULL, counted, source_size + 4, mask, NULL));
        target[i] ^= mask[i % sizeof mask];
    }
}

static void each_flaw_of_an_oaep_encoding_is_rejected(void)
{
    enum { SIZE = 192, BLOCK = 33, ROOM = 16, ONE = SIZE - ROOM - 1 };
    static const struct {
        size_t at;
        uint8_t flip;
    } flaws[] = {{1, 1}, /* only another seed */
                 {0, 1},          {BLOCK, 0x80}, {BLOCK + 31, 1},
                 {BLOCK + 32, 2}, {ONE, 3},      {ONE, 1}, /* no 1 at all */
                 {ONE - 1, 1}};                            /* a message too long for its item */
    EVP_PKEY *key = make_key(ones1024, zeros512, RSA_F4);
    struct gc_batch forging = raw_batch(key, false, GC_COUNT(flaws));

    for (size_t i = 0; i < GC_COUNT(flaws); i++) {
        uint8_t *encoded = memset(raw.inputs + i * SIZE, 0, SIZE);
        CHECK(EVP_Q_digest(NULL, "sha256", NULL, label, sizeof label, encoded + BLOCK, NULL));
        encoded[ONE] = 1;
        encoded[flaws[i].at] ^= flaws[i].flip;
        add_mask(encoded + BLOCK, SIZE - BLOCK, encoded + 1, BLOCK - 1);
        add_mask(encoded + 1, BLOCK - 1, encoded + BLOCK, SIZE - BLOCK);
    }
    CHECK_OK(gc_engine_run_batch(cpu, &forging));
    memcpy(numbers, raw.outputs, forging.count * SIZE);
    memset(numbers + forging.count * SIZE, 0xff, SIZE); /* above the modulus */

    EACH_ENGINE (each) {
        size_t count = forging.count + 1;
        CONTEXT("%s", each->name);
        CHECK(run(each->engine, scheme_batch(&gc_operation_rsa_decrypt, key, GC_RSA_SHA256, count,
                                             ROOM)) == GC_ERR_AUTH);
        CHECK(passed[0] && lengths[0] == ROOM && is_zero(opened, count * ROOM));
        for (size_t i = 1; i < count; i++)
            CHECK(!passed[i] && lengths[i] == 0);
    }
    EVP_PKEY_free(key);
}

static void signatures_equal_libcrypto_s_and_forgeries_fail(void)
{
    enum { SIZE = 192, COUNT = 4 };
    static const uint64_t offsets[COUNT + 1] = {0, SIZE, 2 * SIZE, 3 * SIZE, 4 * SIZE - 1};
    EVP_PKEY *key = make_key(ones1024, zeros512, 3);
    BIGNUM *n = part_of(key, OSSL_PKEY_PARAM_RSA_N), *above = BN_CTX_get(scratch);
    uint8_t wanted[COUNT * SIZE];

    for (enum gc_rsa_hash hash = 0; hash < GC_RSA_SHA1; hash++) {
        CHECK_OK(run(cpu, scheme_batch(&gc_operation_rsa_sign, key, hash, COUNT, 100)));
        memcpy(wanted, numbers, sizeof wanted);
        EACH_ENGINE (each) {
            CONTEXT("%s on %s", gc_rsa_hash_names[hash], each->name);
            memset(numbers, 0, sizeof wanted);
            CHECK_OK(
                run(each->engine, scheme_batch(&gc_operation_rsa_sign, key, hash, COUNT, 100)));
            CHECK(memcmp(numbers, wanted, sizeof wanted) == 0);

            struct gc_batch batch = scheme_batch(&gc_operation_rsa_verify, key, hash, COUNT, 100);
            CHECK_OK(run(each->engine, batch));
            CHECK(BN_bin2bn(numbers, SIZE, above) && BN_add(above, above, n));
            CHECK(BN_bn2binpad(above, numbers, SIZE) == SIZE);
            numbers[2 * SIZE + 50] ^= 1;
            batch.columns[GC_RSA_NUMBER] =
                (struct gc_column){numbers, sizeof wanted, .offsets = offsets};
            CHECK(run(each->engine, batch) == GC_ERR_AUTH);
            CHECK(!passed[0] && passed[1] && !passed[2] && !passed[3]);
        }
    }
    CHECK(run(cpu, scheme_batch(&gc_operation_rsa_sign, key, GC_RSA_SHA1, 1, 1)) ==
          GC_ERR_ARGUMENT);
    EVP_PKEY_free(key);
}

/* libcrypto mends a wrong 1 / q by using d alone, whereas a kernel can only notice it. */
static void a_private_key_goes_to_a_gpu_only_when_allowed(void)
{
    EVP_PKEY *good = make_key(ones1024, zeros512, RSA_F4), *damaged = NULL;
    BIGNUM *parts[GC_RSA_PARTS] = {
        part_of(good, "n"),
        part_of(good, "e"),
        part_of(good, "d"),
        plus(part_of(good, "rsa-coefficient1"), 1),
        part_of(good, "rsa-factor1"),
        part_of(good, "rsa-factor2"),
        part_of(good, "rsa-exponent1"),
        part_of(good, "rsa-exponent2"),
    };

    CHECK_OK(gc_rsa_key_assemble(&damaged, parts));
    EACH_ENGINE (each) {
        struct gc_batch batch = scheme_batch(&gc_operation_rsa_sign, damaged, GC_RSA_SHA256, 1, 9);
        CONTEXT("%s", each->name);
        CHECK(run(each->engine, batch) == (each->gpu ? GC_ERR_DEVICE : GC_OK));
        CHECK(is_zero(numbers, 192) == each->gpu);
        batch.keys_on_gpu = false;
        CHECK_OK(run(each->engine, batch));
        CHECK_OK(run(cpu, scheme_batch(&gc_operation_rsa_verify, good, GC_RSA_SHA256, 1, 9)));
    }
    EVP_PKEY_free(good);
    EVP_PKEY_free(damaged);
}

static void keys_that_fit_no_kernel_stay_on_the_cpu(void)
{
    static const struct prime mersenne2203 = {2203, -1};
    EVP_PKEY *keys[] = {make_key(mersenne2203, ones2048, RSA_F4),
                        make_key(mersenne2203, ones512, RSA_F4), NULL};
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);

    CHECK(maker && EVP_PKEY_keygen_init(maker) == 1 &&
          EVP_PKEY_CTX_set_rsa_keygen_bits(maker, 1024) == 1 &&
          EVP_PKEY_CTX_set_rsa_keygen_primes(maker, 3) == 1 &&
          EVP_PKEY_generate(maker, &keys[2]) == 1);
    for (size_t i = 0; i < GC_COUNT(keys); i++) {
        EACH_ENGINE (each) {
            CONTEXT("key %zu on %s", i, each->name);
            exchange(each->engine, each->engine, keys[i], GC_RSA_SHA256, 1, 20);
        }
        EVP_PKEY_free(keys[i]);
    }
    EVP_PKEY_CTX_free(maker);
}

/* For this much work, "auto" pads by itself and offers the raw operation to a GPU, in rounds. */
static void a_long_batch_keeps_its_order(void)
{
    enum { COUNT = 36000, SIZE = 128, CHECKED = 8 };
    static uint32_t counters[COUNT];
    static uint8_t ciphertexts[COUNT][SIZE];
    static bool verdicts[COUNT];
    EVP_PKEY *key = make_key(ones512, zeros512, 3);
    struct gc_batch batch = scheme_batch(&gc_operation_rsa_encrypt, key, GC_RSA_SHA256, 0, 4);
    struct gc_engine *engine;

    for (uint32_t i = 0; i < COUNT; i++)
        counters[i] = i;
    CHECK_OK(gc_engine_open(&engine, &(struct gc_engine_config){.backend = "auto"}));
    batch.more = COUNT;
    CHECK_OK(run(engine, batch));
    batch.more = 0, batch.count = COUNT, batch.passed = verdicts;
    batch.columns[GC_RSA_MESSAGE].data = counters;
    batch.columns[GC_RSA_NUMBER].data = ciphertexts;
    CHECK_OK(run(engine, batch));
    gc_engine_close(engine);

    for (size_t i = 0; i < CHECKED; i++)
        memcpy(numbers + i * SIZE, ciphertexts[COUNT - 1 - i * 5000], SIZE);
    CHECK_OK(run(cpu, scheme_batch(&gc_operation_rsa_decrypt, key, GC_RSA_SHA256, CHECKED, 4)));
    for (size_t i = 0; i < CHECKED; i++)
        CHECK(memcmp(opened + 4 * i, &counters[COUNT - 1 - i * 5000], 4) == 0);
    EVP_PKEY_free(key);
}

int main(void)
{
    scratch = BN_CTX_new();
    CHECK(scratch);
    BN_CTX_start(scratch);
    check_fill(text, sizeof text, &(uint64_t){1});
    engines = engines_open(false);
    CHECK_OK(gc_engine_open(&cpu, &(struct gc_engine_config){.backend = "cpu"}));
    RUN(powers_are_right_where_carries_run_far);
    RUN(primes_may_be_short_or_unequal_and_the_exponent_long);
    RUN(a_kernel_withholds_a_wrong_result);
    RUN(oaep_crosses_to_libcrypto_and_back);
    RUN(each_flaw_of_an_oaep_encoding_is_rejected);
    RUN(signatures_equal_libcrypto_s_and_forgeries_fail);
    RUN(a_private_key_goes_to_a_gpu_only_when_allowed);
    RUN(keys_that_fit_no_kernel_stay_on_the_cpu);
    RUN(a_long_batch_keeps_its_order);
    gc_engine_close(cpu);
    engines_close();
    BN_CTX_end(scratch);
    BN_CTX_free(scratch);
    return check_end();
}
