/* X25519 and Ed25519 on every back end, where carries run far and where points are odd. */
#include <openssl/bn.h>
#include <openssl/sha.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/pubkey/ed25519.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"

enum { SIZE = GC_CURVE_SIZE, MOST_ITEMS = 4096 };

static const struct test_engine *engines;
static struct gc_engine *cpu; /* libcrypto */
static size_t seeded_items;

#define COLUMN(array) ((struct gc_column){.data = (array), .size = sizeof(array)[0]})

static bool passed[MOST_ITEMS];

static words256 from_hex(const char *hex)
{
    BIGNUM *number = NULL;
    words256 n;

    CHECK(BN_hex2bn(&number, hex) && BN_bn2lebinpad(number, (uint8_t *)&n, SIZE) == SIZE);
    BN_free(number);
    return n;
}

/* p + offset, for p = 2^255 - 19 */
static words256 near_p(int offset)
{
    words256 n;
    memset(&n, 0xff, sizeof n);
    n.word[7] >>= 1;
    return words_add(n, offset < 18 ? (words256){{offset - 18, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u}}
                                    : (words256){{offset - 18}});
}

/* Long runs of ones and zeros. */
static void fill_with_runs(void *buffer, size_t size, uint64_t seed)
{
    bool one = true;

    memset(buffer, 0, size);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        one ^= check_random(&seed) % 48 == 0;
        ((uint8_t *)buffer)[bit / 8] |= one << bit % 8;
    }
}

/* Leaves libcrypto's results in place, and returns how many items passed. */
static size_t compare(const struct gc_operation *operation, size_t count, struct gc_column first,
                      struct gc_column second, struct gc_column third)
{
    static uint8_t wanted[MOST_ITEMS * GC_ED25519_CHILD_SIZE];
    static bool verdicts[MOST_ITEMS];
    struct gc_batch batch = {operation, count, passed, {first, second, third}, .keys_on_gpu = true};
    size_t size = operation->columns[2].output ? count * third.size : 0, total = 0;

    gc_status status = gc_engine_run_batch(cpu, &batch);
    CHECK(status == GC_OK || status == GC_ERR_AUTH);
    memcpy(wanted, third.data, size);
    memcpy(verdicts, passed, count);
    EACH_ENGINE (each) {
        if (!each->gpu)
            continue;
        CONTEXT("%s on %s", operation->name, each->name);
        memset((void *)third.data, 0xaa, size);
        CHECK(gc_engine_run_batch(each->engine, &batch) == status);
        CHECK(memcmp(passed, verdicts, count) == 0 && memcmp(third.data, wanted, size) == 0);
    }
    for (size_t i = 0; i < count; i++)
        total += passed[i];
    return total;
}

static void x25519_agrees_with_libcrypto_and_refuses_zero(void)
{
    enum { LOW_ORDER = 7 };
    static words256 scalars[MOST_ITEMS], points[MOST_ITEMS], products[MOST_ITEMS];
    const words256 edges[] = {
        {{0}},
        {{1}},
        near_p(-1),
        near_p(0),
        near_p(1),
        from_hex("b8495f16056286fdb1329ceb8d09da6ac49ff1fae35616aeb8413b7c7aebe0"),
        from_hex("57119fd0dd4e22d8868e1c58c45c44045bef839c55b1d0b1248c50a3bc959c5f"),
        near_p(-2),
        near_p(2),
        near_p(18),
        near_p(19 + 9), /* bit 255 is ignored */
    };

    fill_with_runs(scalars, seeded_items * SIZE, 1);
    fill_with_runs(points, seeded_items * SIZE, 2);
    for (size_t i = 0; i < seeded_items; i++)
        points[i].word[4] ^= 0x100; /* or else a run could be of low order */
    memcpy(points, edges, sizeof edges);
    CHECK(compare(&gc_operation_x25519, seeded_items, COLUMN(scalars), COLUMN(points),
                  COLUMN(products)) == seeded_items - LOW_ORDER);
    for (size_t i = 0; i < LOW_ORDER; i++)
        CHECK(!passed[i] && words_equal(products[i], (words256){{0}}));
}

static words256 seeds[MOST_ITEMS], public_keys[MOST_ITEMS];
static words512 pairs[MOST_ITEMS], signatures[MOST_ITEMS];
static uint8_t messages[MOST_ITEMS][37];

static void make_pairs(size_t count)
{
    fill_with_runs(seeds, count * SIZE, 3);
    check_fill(messages, sizeof messages, &(uint64_t){4});
    CHECK(compare(&gc_operation_ed25519_keygen, count, COLUMN(seeds), COLUMN(public_keys),
                  COLUMN(pairs)) == count);
}

static size_t verify(size_t count)
{
    return compare(&gc_operation_ed25519_verify, count, COLUMN(public_keys), COLUMN(messages),
                   COLUMN(signatures));
}

static void signatures_equal_libcrypto_s_and_any_changed_bit_fails(void)
{
    make_pairs(seeded_items);
    CHECK(compare(&gc_operation_ed25519_sign, seeded_items, COLUMN(pairs), COLUMN(messages),
                  COLUMN(signatures)) == seeded_items);
    CHECK(verify(seeded_items) == seeded_items);
    for (size_t i = 0; i < seeded_items; i++) {
        uint8_t *bytes =
            i % 3 ? (uint8_t *)&signatures[i] + i % 2 * SIZE : (uint8_t *)&public_keys[i];
        bytes[i * 5 / 8 % SIZE] ^= 1 << i * 5 % 8;
    }
    CHECK(verify(seeded_items) == 0);
}

/* [scalar]B + [eighths]T, where T has order 8. */
static words256 mixed_point(words256 scalar, int eighths)
{
    edwards_point p = edwards_multiply_base(scalar), t;

    CHECK(edwards_decode(
        &t, from_hex("7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7")));
    for (int i = 0; i < eighths; i++)
        p = edwards_add(p, edwards_prepare(t), p.z, true);
    return edwards_encode(p);
}

/* Makes item i as a signer would, from any encodings of A and R. Returns k. */
static words256 forge(size_t i, words256 a, words256 public_key, words256 nonce, words256 r)
{
    words256 k = ed25519_challenge(r, public_key, messages[i], sizeof messages[i]);

    public_keys[i] = public_key;
    signatures[i] = (words512){r, scalar_add(nonce, scalar_multiply(k, a))};
    return k;
}

/* With A + [i]T and R + [j]T, a signature holds exactly if j + k i is a multiple of 8. */
static void small_order_parts_count_as_in_openssl(void)
{
    const words256 secrets[] = {{{0}}, {{5, 6, 7, 8, 9, 10, 11, 12}}};
    bool holds[128];

    check_fill(messages, sizeof messages, &(uint64_t){5});
    for (int n = 0; n < 128; n++) {
        words256 a = secrets[n / 64], nonce = scalar_add(a, a);
        int i = n / 8 % 8, j = n % 8;
        words256 k = forge(n, a, mixed_point(a, i), nonce, mixed_point(nonce, j));
        holds[n] = (j + k.word[0] * i) % 8 == 0;
    }
    CHECK(verify(128) >= 2 && memcmp(passed, holds, sizeof holds) == 0);
}

static void a_key_may_be_non_canonical_but_neither_r_nor_s(void)
{
    const words256 zero = {{0}}, identity = {{1}}, signed_identity = {{1, [7] = 1u << 31}};
    static const bool wanted[] = {true, true, true, false, false, false, false, false};

    forge(0, zero, identity, zero, identity);
    forge(1, zero, near_p(1), zero, identity);
    forge(2, zero, signed_identity, zero, identity);
    forge(3, zero, identity, zero, near_p(1));
    forge(4, zero, identity, zero, signed_identity);
    forge(5, zero, (words256){{2}}, zero, identity); /* no point has this y */
    forge(6, zero, identity, zero, identity);
    signatures[6].high = scalar_order;
    forge(7, zero, identity, identity, mixed_point(identity, 0));
    signatures[7].high = words_add(identity, words_add(scalar_order, scalar_order));
    verify(GC_COUNT(wanted));
    CHECK(memcmp(passed, wanted, sizeof wanted) == 0);
}

static void check_child(const uint8_t *child, const uint8_t *parent, words256 addend)
{
    uint8_t hashed[2 * SIZE], digest[SHA512_DIGEST_LENGTH], sum[SIZE];
    BN_CTX *scratch = BN_CTX_new();

    memcpy(mempcpy(hashed, parent + SIZE, SIZE), &addend, SIZE);
    CHECK(SHA512(hashed, sizeof hashed, digest) && memcmp(child + SIZE, digest, SIZE) == 0);
    addend.word[7] &= 0x7fffffff;
    BIGNUM *a = BN_lebin2bn(parent, SIZE, NULL), *b = BN_lebin2bn((uint8_t *)&addend, SIZE, NULL);
    BIGNUM *order = BN_lebin2bn((const uint8_t *)&scalar_order, SIZE, NULL);
    CHECK(scratch && a && b && order && BN_mod_add(a, a, b, order, scratch));
    CHECK(BN_bn2lebinpad(a, sum, SIZE) == SIZE && memcmp(child, sum, SIZE) == 0);
    BN_free(a);
    BN_free(b);
    BN_free(order);
    BN_CTX_free(scratch);
}

/* The CPU makes children with our own code, so the judge is libcrypto's verifier. */
static void children_sign_for_the_public_keys_derived_apart(void)
{
    static uint8_t children[MOST_ITEMS][GC_ED25519_CHILD_SIZE];
    static uint8_t grandchildren[MOST_ITEMS][GC_ED25519_CHILD_SIZE];
    static words256 addends[MOST_ITEMS], derived[MOST_ITEMS];
    size_t count = seeded_items / 2;

    make_pairs(count);
    fill_with_runs(addends, count * SIZE, 6);
    addends[0] = (words256){{0}};
    addends[1] = scalar_order;
    memset(&addends[2], 0xff, SIZE);
    compare(&gc_operation_ed25519_add_pair, count, COLUMN(pairs), COLUMN(addends),
            COLUMN(children));
    compare(&gc_operation_ed25519_add_pair, count, COLUMN(children), COLUMN(addends),
            COLUMN(grandchildren));
    compare(&gc_operation_ed25519_add_public, count, COLUMN(public_keys), COLUMN(addends),
            COLUMN(derived));
    compare(&gc_operation_ed25519_add_public, count, COLUMN(derived), COLUMN(addends),
            COLUMN(public_keys));
    for (size_t i = 0; i < count; i++) {
        words512 expanded;
        CHECK(SHA512((uint8_t *)&seeds[i], SIZE, (uint8_t *)&expanded));
        expanded.low = words_clamp(expanded.low);
        check_child(children[i], (uint8_t *)&expanded, addends[i]);
        check_child(grandchildren[i], children[i], addends[i]);
        CHECK(memcmp(children[i] + 2 * SIZE, &derived[i], SIZE) == 0);
    }
    compare(&gc_operation_ed25519_sign, count, COLUMN(grandchildren), COLUMN(messages),
            COLUMN(signatures));
    CHECK(verify(count) == count);
}

int main(void)
{
    seeded_items = getenv("FULL") ? MOST_ITEMS : 104;
    engines = engines_open(false);
    CHECK_OK(gc_engine_open(&cpu, &(struct gc_engine_config){.backend = "cpu"}));
    RUN(x25519_agrees_with_libcrypto_and_refuses_zero);
    RUN(signatures_equal_libcrypto_s_and_any_changed_bit_fails);
    RUN(small_order_parts_count_as_in_openssl);
    RUN(a_key_may_be_non_canonical_but_neither_r_nor_s);
    RUN(children_sign_for_the_public_keys_derived_apart);
    gc_engine_close(cpu);
    engines_close();
    return check_end();
}
