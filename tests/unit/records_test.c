/* Records, and ciphers over many messages, on every back end against libcrypto and nettle. */
#include <nettle/nettle-meta.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/operations/messages.h"
#include "kernels/operations/records.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"
#include "tests/support/reference.h"

enum { MOST_ITEMS = 301, ROOM = 1 << 20, UNTOUCHED = 0xa5 };
enum { NONCE = GC_RECORD_NONCE_SIZE, TAG = GC_RECORD_TAG_SIZE };

static const char *const aeads[] = {"ChaCha20-Poly1305", "AES-128-GCM", "AES-256-GCM"};
static const struct test_engine *engines;

static uint8_t keys[MOST_ITEMS * 32], ivs[MOST_ITEMS * 16], plain[ROOM];
static uint8_t known[ROOM], result[ROOM], wanted[ROOM];
static bool passed[MOST_ITEMS];

/* Items with a gap after each, in which a record keeps its tag. */
static struct {
    size_t count, size;
    uint64_t offsets[MOST_ITEMS], sizes[MOST_ITEMS];
    uint64_t tag_offsets[MOST_ITEMS], tag_sizes[MOST_ITEMS];
    uint64_t associated_sizes[MOST_ITEMS];
} layout;

static void add_item(size_t size, size_t associated_size)
{
    size_t i = layout.count++;

    layout.offsets[i] = layout.size;
    layout.sizes[i] = size;
    layout.tag_offsets[i] = layout.size + size;
    layout.tag_sizes[i] = TAG;
    layout.associated_sizes[i] = associated_size;
    layout.size += size + TAG + 1;
    CHECK(layout.size <= ROOM);
}

static void lay_out_every_length(size_t unit)
{
    layout.count = layout.size = 0;
    for (size_t size = 0; size <= 300; size += unit)
        add_item(size, size * 7 % 301);
}

/* The longer ones are cut into parts, and their like cost puts them in one launch. */
static void lay_out_mixed_lengths(size_t unit, size_t longest)
{
    layout.count = layout.size = 0;
    for (size_t size = longest; size > 0; size /= 3) {
        add_item(gc_round_down(size, unit), 0);
        add_item(0, size + 1);
        add_item(gc_round_down(size / 2, unit), size / 3);
    }
}

static struct gc_column texts_in(const uint8_t *buffer)
{
    return (struct gc_column){buffer, ROOM, layout.offsets, .sizes = layout.sizes};
}

static struct gc_batch records(const char *aead, enum gc_direction direction, bool shared_key)
{
    const struct gc_operation *operation = gc_records_operation(aead, direction);
    bool seals = direction == GC_ENCRYPT;

    memset(result, UNTOUCHED, layout.size);
    return (struct gc_batch){operation, layout.count, passed,
                             .columns = {
                                 [GC_MESSAGE_KEY] = {keys, operation->columns[GC_MESSAGE_KEY].size,
                                                     .shared = shared_key},
                                 [GC_MESSAGE_IV] = {.data = ivs, .size = NONCE},
                                 [GC_MESSAGE_INPUT] = texts_in(seals ? plain : known),
                                 [GC_MESSAGE_OUTPUT] = texts_in(result),
                                 [GC_RECORD_ASSOCIATED] = {plain + 3, ROOM - 3, layout.offsets,
                                                           .sizes = layout.associated_sizes},
                                 [GC_RECORD_TAG] = {seals ? result : known, ROOM,
                                                    layout.tag_offsets, .sizes = layout.tag_sizes},
                             }};
}

/* The CPU's records are libcrypto's, so nettle makes the known answers. */
static void seal_with_nettle(const char *aead, bool shared_key)
{
    struct gc_batch batch = records(aead, GC_ENCRYPT, shared_key);
    const struct nettle_aead *nettle =
        strstr(aead, "128") ? &nettle_gcm_aes128 : &nettle_gcm_aes256;
    if (aead == aeads[0])
        nettle = &nettle_chacha_poly1305;
    void *context = malloc(nettle->context_size);

    CHECK(context && nettle->nonce_size == NONCE);
    memset(known, UNTOUCHED, layout.size);
    for (size_t i = 0; i < layout.count; i++) {
        struct gc_bytes associated = gc_batch_bytes(&batch, GC_RECORD_ASSOCIATED, i);
        nettle->set_encrypt_key(context, gc_batch_bytes(&batch, GC_MESSAGE_KEY, i).data);
        nettle->set_nonce(context, ivs + i * NONCE);
        nettle->update(context, associated.size, associated.data);
        nettle->encrypt(context, layout.sizes[i], known + layout.offsets[i],
                        plain + layout.offsets[i]);
        nettle->digest(context, TAG, known + layout.tag_offsets[i]);
    }
    free(context);
}

static void want_plaintexts(void)
{
    memset(wanted, UNTOUCHED, layout.size);
    for (size_t i = 0; i < layout.count; i++)
        memcpy(wanted + layout.offsets[i], plain + layout.offsets[i], layout.sizes[i]);
}

static void check_records(bool shared_key)
{
    want_plaintexts();
    for (size_t a = 0; a < GC_COUNT(aeads); a++) {
        seal_with_nettle(aeads[a], shared_key);
        for (const struct test_engine *each = engines; each->engine; each++) {
            for (enum gc_direction way = GC_ENCRYPT; way <= GC_DECRYPT; way++) {
                struct gc_batch batch = records(aeads[a], way, shared_key);
                CONTEXT("%s on %s", batch.operation->name, each->name);
                CHECK_OK(gc_engine_run_batch(each->engine, &batch));
                CHECK(memcmp(result, way == GC_ENCRYPT ? known : wanted, layout.size) == 0);
            }
        }
    }
}

static void records_of_every_length_to_300(void)
{
    lay_out_every_length(1);
    check_records(false);
    check_records(true);
}

static void records_of_mixed_lengths(void)
{
    lay_out_mixed_lengths(1, 400001);
    check_records(false);
}

/* Every other record has one bit changed, each in another byte of its ciphertext or its tag. */
static void a_forged_record_gives_zeros_and_spoils_no_other(void)
{
    enum { SIZE = 100 };

    layout.count = layout.size = 0;
    while (layout.count < 2 * (SIZE + TAG))
        add_item(SIZE, 5);
    add_item(300000, 5);
    for (size_t a = 0; a < GC_COUNT(aeads); a++) {
        seal_with_nettle(aeads[a], true);
        want_plaintexts();
        for (size_t i = 0; i < layout.count; i += 2) {
            known[layout.offsets[i] + i / 2] ^= 1 << i / 2 % 8;
            memset(wanted + layout.offsets[i], 0, layout.sizes[i]);
        }
        for (const struct test_engine *each = engines; each->engine; each++) {
            struct gc_batch batch = records(aeads[a], GC_DECRYPT, true);
            CONTEXT("%s on %s", aeads[a], each->name);
            CHECK(gc_engine_run_batch(each->engine, &batch) == GC_ERR_AUTH);
            CHECK(memcmp(result, wanted, layout.size) == 0);
            for (size_t i = 0; i < layout.count; i++)
                CHECK(passed[i] == i % 2);
        }
    }
}

static struct gc_batch messages(const struct gc_cipher *cipher, enum gc_direction direction)
{
    struct gc_batch batch = {
        NULL, layout.count, passed,
        .columns = {[GC_MESSAGE_KEY] = {.data = keys, .size = cipher->key_size},
                    [GC_MESSAGE_IV] = {.data = ivs, .size = cipher->iv_size},
                    [GC_MESSAGE_INPUT] = texts_in(direction == GC_ENCRYPT ? plain : known),
                    [GC_MESSAGE_OUTPUT] = texts_in(result)}};

    CHECK_OK(gc_messages_operation(&batch.operation, cipher, direction));
    memset(result, UNTOUCHED, layout.size);
    return batch;
}

static void check_messages(const struct gc_cipher *cipher)
{
    want_plaintexts();
    memset(known, UNTOUCHED, layout.size);
    for (size_t i = 0; i < layout.count; i++)
        reference_encrypt(cipher, keys + i * cipher->key_size, ivs + i * cipher->iv_size,
                          known + layout.offsets[i], plain + layout.offsets[i], layout.sizes[i]);
    for (const struct test_engine *each = engines; each->engine; each++) {
        for (enum gc_direction way = GC_ENCRYPT; way <= GC_DECRYPT; way++) {
            struct gc_batch batch = messages(cipher, way);
            CONTEXT("%s, way %d, on %s", cipher->name, way, each->name);
            CHECK_OK(gc_engine_run_batch(each->engine, &batch));
            CHECK(memcmp(result, way == GC_ENCRYPT ? known : wanted, layout.size) == 0);
        }
    }
}

/* The modes are one source for all ciphers, so each key size takes one or two of them. */
static void messages_of_every_length_to_300_and_beyond(void)
{
    static const char *const names[] = {
        "aes-128-ecb",      "aes-128-ctr",     "aes-192-cbc",      "aes-192-ofb",
        "aes-256-cbc",      "aes-256-cfb",     "camellia-128-cbc", "camellia-192-ctr",
        "camellia-256-ecb", "serpent-128-cbc", "serpent-192-cfb",  "serpent-256-ecb",
        "des-cfb",          "des-ede-ofb",     "des-ede3-cbc",     "chacha20",
    };

    memset(ivs, 0xff, 16); /* the first counter carries as far as it can */
    for (size_t i = 0; i < GC_COUNT(names); i++) {
        const struct gc_cipher *cipher;
        CHECK_OK(gc_cipher_find(&cipher, names[i]));
        size_t unit = gc_cipher_pads(cipher) ? cipher->block_size : 1;
        lay_out_every_length(unit);
        check_messages(cipher);
        lay_out_mixed_lengths(unit, 20011);
        check_messages(cipher);
    }
}

static void refuses(struct gc_batch batch, const char *words)
{
    CONTEXT("%s", words);
    gc_status status = gc_engine_run_batch(engines->engine, &batch);
    CHECK(status != GC_OK && status != GC_ERR_AUTH && strstr(gc_failure(), words));
}

static void mistakes_are_refused(void)
{
    const struct gc_operation *operation;
    const struct gc_cipher *cipher;

    lay_out_every_length(1);
    CHECK_OK(gc_cipher_find(&cipher, "aes-128-cbc"));
    refuses(messages(cipher, GC_ENCRYPT), "item 1 is not a whole number of 16-byte blocks");

    struct gc_batch batch = records(aeads[0], GC_ENCRYPT, true);
    batch.columns[GC_MESSAGE_OUTPUT].sizes = layout.tag_sizes;
    refuses(batch, "the ciphertext of item 0 has 16 bytes, but its plaintext has 0");
    batch.columns[GC_RECORD_ASSOCIATED] = (struct gc_column){plain, GC_GIB + 1, .shared = true};
    refuses(batch, "the associated data of item 0 has more than 1024 MiB");

    CHECK(!gc_records_operation("aes-192-gcm", GC_ENCRYPT));
    CHECK_OK(gc_cipher_find(&cipher, "twofish-128-cbc"));
    CHECK(gc_messages_operation(&operation, cipher, GC_ENCRYPT) == GC_ERR_UNSUPPORTED);
}

int main(void)
{
    uint64_t seed = 1;

    check_fill(keys, sizeof keys, &seed);
    check_fill(ivs, sizeof ivs, &seed);
    check_fill(plain, sizeof plain, &seed);
    engines = engines_open(getenv("FULL") != NULL);
    RUN(records_of_every_length_to_300);
    RUN(records_of_mixed_lengths);
    RUN(a_forged_record_gives_zeros_and_spoils_no_other);
    RUN(messages_of_every_length_to_300_and_beyond);
    RUN(mistakes_are_refused);
    engines_close();
    return check_end();
}
