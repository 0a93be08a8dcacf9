/* Keys with parts that no tool would write, and keyrings under many threads. */
#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <stdatomic.h>
#include <string.h>

#include "io/keys/ssh.h"
#include "kernels/base/numbers.h"
#include "kernels/base/workers.h"
#include "pinned/secret.h"
#include "tests/support/age_forge.h"
#include "tests/support/check.h"
#include "tests/support/memory_stream.h"

static atomic_uint questions, warnings;
static const char *answer = FORGE_PASSPHRASE;

static gc_status ask(void *context, const char *key_file, struct gc_age_key **passphrase)
{
    (void)context, (void)key_file;
    questions++;
    return gc_age_key_from_passphrase(passphrase, answer, strlen(answer));
}

static void warn(void *context, const char *text)
{
    (void)context, (void)text;
    warnings++;
}

static struct gc_age_keyring *new_keyring(enum gc_age_role role)
{
    struct gc_age_keyring *ring;
    questions = warnings = 0;
    CHECK_OK(gc_age_keyring_create(&ring, role, (struct gc_age_user){ask, warn, NULL}));
    return ring;
}

/* A NULL reason means that the text is good. */
static void expect(enum gc_age_role role, const char *text, const char *reason)
{
    struct gc_age_keyring *ring = new_keyring(role);

    CONTEXT("wanted \"%s\" for %.150s", reason ? reason : "success", text);
    gc_status status = gc_age_keyring_add(ring, text, "keys");
    CHECK(reason ? status != GC_OK && strstr(gc_failure(), reason) : status == GC_OK);
    gc_age_keyring_destroy(ring);
}

static void each_kind_of_key_has_one_case(void)
{
    char recipient[] = FORGE_RECIPIENT, identity[] = FORGE_IDENTITY;

    for (char *c = recipient; *c; c++)
        *c = (char)toupper(*c);
    for (char *c = identity; *c; c++)
        *c = (char)tolower(*c);
    expect(GC_AGE_RECIPIENT, recipient, "in lower case");
    expect(GC_AGE_IDENTITY, identity, "in upper case");
    memcpy(recipient, FORGE_RECIPIENT, 10);
    expect(GC_AGE_RECIPIENT, recipient, "character 11 is not lower-case");
}

static void a_recipient_has_32_bytes_and_high_order(void)
{
    uint8_t point[33] = {9};
    char text[100];

    for (size_t size = 31; size <= 33; size++) {
        gc_bech32_encode(text, "age", point, size);
        expect(GC_AGE_RECIPIENT, text, size == 32 ? NULL : "characters, not 62");
    }
    point[0] = 1;
    gc_bech32_encode(text, "age", point, 32);
    expect(GC_AGE_RECIPIENT, text, "low order");
}

static void add_string(struct forgery *wire, const void *bytes, size_t size)
{
    forge_bytes(wire, (const uint8_t[]){0, 0, (uint8_t)(size >> 8), (uint8_t)size}, 4);
    forge_bytes(wire, bytes, size);
}

static void expect_wire(enum gc_age_role role, const char *before, const struct forgery *wire,
                        const char *after, const char *reason)
{
    struct forgery text = {0};
    int padding = (int)((3 - wire->size % 3) % 3);

    forge_text(&text, "%s%s%.*s%s", before, forge_base64(wire->bytes, wire->size), padding,
               "==", after);
    expect(role, (char *)text.bytes, reason);
    free(text.bytes);
}

static void ed25519_point(uint8_t *point, const uint8_t *seed)
{
    EVP_PKEY *pair = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, 32);
    CHECK(pair && EVP_PKEY_get_raw_public_key(pair, point, &(size_t){32}));
    EVP_PKEY_free(pair);
}

static struct forgery ed25519_blob(const uint8_t *point, size_t size)
{
    struct forgery blob = {0};
    add_string(&blob, "ssh-ed25519", 11);
    add_string(&blob, point, size);
    return blob;
}

static void expect_ed25519(const uint8_t *point, size_t size, const char *reason)
{
    struct forgery blob = ed25519_blob(point, size);
    expect_wire(GC_AGE_RECIPIENT, "ssh-ed25519 ", &blob, "", reason);
    free(blob.bytes);
}

static void an_ed25519_key_is_a_point_of_high_order(void)
{
    uint8_t seed[32], point[33] = {0};
    uint64_t random = 1;

    for (int i = 0; i < 50; i++) {
        check_fill(seed, sizeof seed, &random);
        ed25519_point(point, seed);
        expect_ed25519(point, 32, NULL);
    }
    expect_ed25519(point, 31, "damaged");
    expect_ed25519(point, 33, "damaged");
    expect_ed25519((const uint8_t[32]){0}, 32, "low order");
    expect_ed25519((const uint8_t[32]){1}, 32, "low order");
    expect_ed25519((const uint8_t[32]){2}, 32, "not on the curve");
}

static void a_public_line_holds_one_blob_of_its_type(void)
{
    struct forgery blob = ed25519_blob((const uint8_t[32]){3}, 32);

    expect_wire(GC_AGE_RECIPIENT, "ssh-ed25519\t", &blob, " two words", NULL);
    expect_wire(GC_AGE_RECIPIENT, "no-pty,command=\"a \\\" ssh-rsa AAAA\" ssh-ed25519 ", &blob, "",
                NULL);
    expect_wire(GC_AGE_RECIPIENT, "command=\"a ssh-ed25519 ", &blob, "", "neither");
    expect_wire(GC_AGE_RECIPIENT, "ssh-rsa ", &blob, "", "damaged");
    forge_text(&blob, "x");
    expect_wire(GC_AGE_RECIPIENT, "ssh-ed25519 ", &blob, "", "damaged");
    free(blob.bytes);
}

static void expect_rsa(uint8_t exponent, unsigned bits, const char *reason)
{
    uint8_t modulus[GC_SSH_MAX_RSA_BITS / 8 + 2] = {(uint8_t)(1 << (bits - 1) % 8)};
    size_t size = gc_units(bits, 8), sign = bits % 8 == 0;
    struct forgery blob = {0};

    modulus[size - 1] |= 1;
    memmove(modulus + sign, modulus, size);
    modulus[0] &= (uint8_t)(sign - 1);
    add_string(&blob, "ssh-rsa", 7);
    add_string(&blob, &exponent, 1);
    add_string(&blob, modulus, sign + size);
    expect_wire(GC_AGE_RECIPIENT, "ssh-rsa ", &blob, "", reason);
    free(blob.bytes);
}

static void an_rsa_recipient_has_a_sound_size_and_exponent(void)
{
    expect_rsa(3, 2048, NULL);
    expect_rsa(3, 16384, NULL);
    expect_rsa(3, 2040, "2040 bits is too weak");
    expect_rsa(3, 16385, "16384 bits");
    expect_rsa(3, 16393, "16384 bits");
    expect_rsa(1, 2048, "damaged");
    expect_rsa(4, 2048, "not an odd number");
    expect_rsa(0x81, 2048, "damaged");
}

static void a_private_key_must_match_its_public_half(void)
{
    for (uint8_t other = 0; other <= 1; other++) {
        uint8_t pair[64] = {0};
        ed25519_point(pair + 32, pair);
        struct forgery blob = ed25519_blob(pair + 32, 32), secrets = {0}, file = {0};

        pair[0] = other;
        forge_text(&secrets, "samesame");
        forge_bytes(&secrets, blob.bytes, blob.size);
        add_string(&secrets, pair, sizeof pair);
        forge_bytes(&file, "openssh-key-v1\0\0\0\0\4none\0\0\0\4none\0\0\0\0\0\0\0\1", 39);
        add_string(&file, blob.bytes, blob.size);
        add_string(&file, secrets.bytes, secrets.size);
        for (size_t whole = file.size; file.size > 0; file.size--)
            expect_wire(GC_AGE_IDENTITY, "-----BEGIN OPENSSH PRIVATE KEY-----\n", &file,
                        "\n-----END OPENSSH PRIVATE KEY-----",
                        other || file.size < whole ? "damaged" : NULL);
        free(blob.bytes);
        free(secrets.bytes);
        free(file.bytes);
    }
}

/* Tries one stanza, with no MAC to come: every case fails before it would matter. */
static void expect_stanza(const struct gc_age_key *key, struct gc_age_stanza stanza,
                          gc_status status, const char *reason)
{
    struct gc_age_header header = {.name = "file", .stanzas = &stanza, .stanza_count = 1};
    struct gc_key *payload_key = NULL;

    CONTEXT("wanted \"%s\" for %s", reason, stanza.type);
    CHECK(gc_age_open(&payload_key, &header, key) == status);
    CHECK(strstr(gc_failure(), reason));
}

static struct gc_age_key *ssh_identity(EVP_PKEY *pair)
{
    struct gc_age_key *key;
    CHECK(pair);
    CHECK_OK(gc_age_key_from_ssh(&key, pair, GC_AGE_IDENTITY));
    EVP_PKEY_free(pair);
    return key;
}

static const uint8_t junk[256] = {1};
#define WORDS(...) ((const char *[]){__VA_ARGS__})
#define STANZA(...) ((struct gc_age_stanza){__VA_ARGS__})

static void an_ssh_ed25519_stanza_with_our_tag_must_open(void)
{
    struct gc_age_key *key = ssh_identity(EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"));
    struct forged_stanza good = forge_x25519(), zero = forge_zero_share();
    const char *type = "ssh-ed25519", *tag = key->tag, *share = good.argument;

    expect_stanza(key, STANZA(type, WORDS("other", share), 2, junk, 32), GC_ERR_NO_KEY,
                  "no key given");
    expect_stanza(key, STANZA(type, WORDS(tag, share), 2, junk, 32), GC_ERR_AUTH, "names this key");
    expect_stanza(key, STANZA(type, WORDS(tag, zero.argument), 2, junk, 32), GC_ERR_FORMAT,
                  "low order");
    expect_stanza(key, STANZA(type, WORDS(tag, "AAAA"), 2, junk, 32), GC_ERR_FORMAT, "its share");
    expect_stanza(key, STANZA(type, WORDS(tag, share), 2, junk, 31), GC_ERR_FORMAT, "not 32");
    expect_stanza(key, STANZA(type, WORDS(tag), 1, junk, 32), GC_ERR_FORMAT, "1, not 2");
    gc_age_keys_free(key);
}

static void an_ssh_rsa_stanza_with_our_tag_must_open(void)
{
    struct gc_age_key *key = ssh_identity(EVP_RSA_gen(2048));
    const char *type = "ssh-rsa", *tag = key->tag;

    expect_stanza(key, STANZA(type, WORDS("other"), 1, junk, 256), GC_ERR_NO_KEY, "no key given");
    expect_stanza(key, STANZA(type, WORDS(tag), 1, junk, 256), GC_ERR_AUTH, "names this key");
    expect_stanza(key, STANZA(type, WORDS(tag), 1, junk, 255), GC_ERR_FORMAT,
                  "as long as the modulus");
    expect_stanza(key, STANZA(type, WORDS(tag, tag), 2, junk, 256), GC_ERR_FORMAT, "2, not 1");
    gc_age_keys_free(key);
}

static void a_keyring_has_a_limit(void)
{
    struct forgery text = {0};

    for (int i = 0; i < GC_AGE_MAX_KEYS; i++)
        forge_text(&text, FORGE_RECIPIENT "\n");
    expect(GC_AGE_RECIPIENT, (char *)text.bytes, NULL);
    forge_text(&text, FORGE_RECIPIENT "\n");
    expect(GC_AGE_RECIPIENT, (char *)text.bytes, "line 1025: more keys than the limit of 1024");
    free(text.bytes);
}

static void a_key_may_be_followed_by_a_comment_alone(void)
{
    expect(GC_AGE_RECIPIENT, FORGE_RECIPIENT " # mine", NULL);
    expect(GC_AGE_RECIPIENT, FORGE_RECIPIENT " " FORGE_RECIPIENT, "alone on its line");
}

#define PLUGIN_IDENTITY "AGE-PLUGIN-MOCK-1DDJHJW4AV0A"
#define PLUGIN_RECIPIENT "age1mock1ddjhjnv26hn"

static void a_forbidden_plugin_is_skipped_among_identities_but_not_recipients(void)
{
    expect(GC_AGE_IDENTITY, PLUGIN_IDENTITY "\n" FORGE_IDENTITY, NULL);
    CHECK(warnings == 1);
    expect(GC_AGE_IDENTITY, PLUGIN_IDENTITY "\n" PLUGIN_IDENTITY, "holds no usable key");
    CHECK(warnings == 2);
    expect(GC_AGE_RECIPIENT, FORGE_RECIPIENT "\n" PLUGIN_RECIPIENT,
           "line 2: it is a key of age-plugin-mock");
}

/* FORGE_IDENTITY, under FORGE_PASSPHRASE. */
static struct gc_age_keyring *add_locked(struct gc_age_keyring *ring)
{
    char name[] = "memory";
    struct forged_stanza stanza = forge_scrypt(FORGE_PASSPHRASE, 10);
    struct forgery file = {0};
    struct memory_source memory;

    forge_text(&file, GC_AGE_VERSION "\n-> scrypt %s 10\n%s\n", stanza.argument, stanza.body);
    forge_header_end(&file);
    forge_chunk(&file, 0, true, FORGE_IDENTITY, strlen(FORGE_IDENTITY));
    struct gc_source *source = memory_source_open(&memory, file.bytes, file.size, 100);
    source->name = name;
    CHECK_OK(gc_age_keyring_read(ring, &source));
    gc_wipe(name, sizeof name);
    gc_source_destroy(source);
    free(file.bytes);
    return ring;
}

static struct gc_age_keyring *locked_keyring(void)
{
    return add_locked(new_keyring(GC_AGE_IDENTITY));
}

struct exchange {
    const struct gc_age_key *recipient;
    struct gc_age_keyring *ring;
    atomic_uint opened;
};

static gc_status seal_and_open(void *context, uint64_t index)
{
    struct exchange *exchange = context;
    struct gc_key *sealing = NULL, *opening = NULL;
    struct forgery file;
    struct memory_source memory;
    struct gc_age_header header;

    (void)index;
    CHECK_OK(gc_age_seal(&sealing, &file.bytes, &file.size, exchange->recipient, NULL));
    struct gc_source *source = memory_source_open(&memory, file.bytes, file.size, 100);
    CHECK_OK(gc_age_header_read(&header, &source));
    if (gc_age_keyring_open(&opening, &header, exchange->ring) == GC_OK)
        exchange->opened++;
    else
        CHECK(strcmp(gc_failure(), "memory: wrong passphrase") == 0);
    gc_age_header_release(&header);
    gc_source_destroy(source);
    gc_key_destroy(sealing);
    gc_key_destroy(opening);
    free(file.bytes);
    return GC_OK;
}

/* How many of 64 files open, on 8 threads. It destroys the keyring. */
static unsigned open_many(struct gc_age_keyring *ring)
{
    struct gc_age_key *recipient;
    struct gc_workers *workers;

    CHECK_OK(gc_age_key_from_bech32(&recipient, FORGE_RECIPIENT, GC_AGE_RECIPIENT));
    struct exchange exchange = {recipient, ring, 0};
    CHECK_OK(gc_workers_create(&workers, 8));
    CHECK_OK(gc_workers_spread(workers, 64, seal_and_open, &exchange));
    gc_workers_destroy(workers);
    gc_age_keys_free(recipient);
    gc_age_keyring_destroy(ring);
    return exchange.opened;
}

static void a_passphrase_is_asked_for_once_right_or_wrong(void)
{
    CHECK(open_many(locked_keyring()) == 64 && questions == 1);
    answer = "wrong";
    CHECK(open_many(locked_keyring()) == 0 && questions == 1);
}

static void a_passphrase_is_not_asked_for_if_another_key_fits(void)
{
    struct gc_age_keyring *ring = locked_keyring();

    CHECK_OK(gc_age_keyring_add(ring, FORGE_IDENTITY, "keys"));
    CHECK(open_many(ring) == 64 && questions == 0);
}

static gc_status count_keys(void *count, const struct gc_age_key *keys, bool *done)
{
    *done = false;
    for (; keys; keys = keys->next)
        ++*(unsigned *)count;
    return GC_OK;
}

static void a_keyring_needs_no_callbacks(void)
{
    struct gc_age_keyring *ring;
    unsigned count = 0;

    CHECK_OK(gc_age_keyring_create(&ring, GC_AGE_IDENTITY, (struct gc_age_user){0}));
    CHECK_OK(gc_age_keyring_add(ring, PLUGIN_IDENTITY "\n" FORGE_IDENTITY, "keys"));
    CHECK(gc_age_keyring_walk(add_locked(ring), count_keys, &count) == GC_ERR_NO_KEY);
    CHECK(count == 1 && strcmp(gc_failure(), "memory needs a passphrase") == 0);
    gc_age_keyring_destroy(ring);
}

int main(void)
{
    RUN(each_kind_of_key_has_one_case);
    RUN(a_recipient_has_32_bytes_and_high_order);
    RUN(an_ed25519_key_is_a_point_of_high_order);
    RUN(a_public_line_holds_one_blob_of_its_type);
    RUN(an_rsa_recipient_has_a_sound_size_and_exponent);
    RUN(a_private_key_must_match_its_public_half);
    RUN(an_ssh_ed25519_stanza_with_our_tag_must_open);
    RUN(an_ssh_rsa_stanza_with_our_tag_must_open);
    RUN(a_keyring_has_a_limit);
    RUN(a_key_may_be_followed_by_a_comment_alone);
    RUN(a_forbidden_plugin_is_skipped_among_identities_but_not_recipients);
    RUN(a_passphrase_is_asked_for_once_right_or_wrong);
    RUN(a_passphrase_is_not_asked_for_if_another_key_fits);
    RUN(a_keyring_needs_no_callbacks);
    return check_end();
}
