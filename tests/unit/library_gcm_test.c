/* Chunked AES-GCM through the library. tests/python compares it with another implementation. */
#include "io/gpucrypt_file.h"
#include "tests/support/library.h"

enum { HEADER = 56, CHUNK = 16384, SIZE = CHUNK + 21, SEALED = HEADER + SIZE + 2 * 16 };

static gpucrypt_engine *engine;
static uint8_t plain[SIZE], sealed[SEALED], secret[32];

static gpucrypt_keyring *keyring_of(size_t key_size)
{
    gpucrypt_keyring *keyring;

    SUCCEEDS(gpucrypt_keyring_create(&keyring));
    SUCCEEDS(gpucrypt_keyring_set_gcm_key(keyring, secret, key_size));
    return keyring;
}

static void seal(gpucrypt_keyring *keyring)
{
    void *out;
    size_t size;

    SUCCEEDS(gpucrypt_seal(&out, &size, engine, keyring, plain, SIZE, 0));
    CHECK(size == SEALED);
    memcpy(sealed, out, size);
    gpucrypt_free(out);
}

static gpucrypt_status try_open(gpucrypt_keyring *keyring, size_t sealed_size)
{
    void *out;
    size_t size;
    gpucrypt_status status = gpucrypt_open(&out, &size, engine, keyring, sealed, sealed_size);

    CHECK(status == GPUCRYPT_OK ? size == SIZE && memcmp(out, plain, SIZE) == 0 : !out);
    gpucrypt_free(out);
    return status;
}

static void each_flipped_byte_and_each_cut_is_refused(void)
{
    gpucrypt_keyring *keyring = keyring_of(32);

    seal(keyring);
    SUCCEEDS(try_open(keyring, SEALED));
    for (size_t at = 0; at < SEALED; at++) {
        CONTEXT("byte %zu", at);
        sealed[at] ^= 1 << at % 8;
        CHECK(try_open(keyring, SEALED) == (at < HEADER ? GPUCRYPT_ERR_NO_KEY : GPUCRYPT_ERR_AUTH));
        sealed[at] ^= 1 << at % 8;
        CHECK(try_open(keyring, at) == (at < HEADER ? GPUCRYPT_ERR_FORMAT : GPUCRYPT_ERR_AUTH));
    }
    gpucrypt_keyring_destroy(keyring);
}

static void the_size_of_the_key_and_every_byte_of_the_context_count(void)
{
    gpucrypt_keyring *keyring = keyring_of(16), *longer = keyring_of(32);

    SUCCEEDS(gpucrypt_keyring_set_gcm_context(keyring, plain, SIZE));
    SUCCEEDS(gpucrypt_keyring_set_gcm_context(longer, plain, SIZE));
    seal(keyring);
    SUCCEEDS(try_open(keyring, SEALED));
    REFUSED(try_open(longer, SEALED), NO_KEY, "wrong key or context, or damaged header");
    SUCCEEDS(gpucrypt_keyring_set_gcm_context(keyring, plain, SIZE - 1));
    REFUSED(try_open(keyring, SEALED), NO_KEY, "wrong key or context");
    gpucrypt_keyring_destroy(keyring);
    gpucrypt_keyring_destroy(longer);
}

static void what_does_not_go_together_is_refused(void)
{
    gpucrypt_keyring *keyring;
    void *out;
    size_t size;

    SUCCEEDS(gpucrypt_keyring_create(&keyring));
    REFUSED(gpucrypt_keyring_set_gcm_key(keyring, secret, 24), ARGUMENT, "16 or 32");
    REFUSED(gpucrypt_keyring_set_gcm_key(keyring, NULL, 32), ARGUMENT, "NULL");
    SUCCEEDS(gpucrypt_keyring_set_passphrase(keyring, "unused"));
    SUCCEEDS(gpucrypt_keyring_set_gcm_context(keyring, "a", 1));
    REFUSED(gpucrypt_seal(&out, &size, engine, keyring, plain, 1, 0), ARGUMENT, "needs a GCM key");

    SUCCEEDS(gpucrypt_keyring_set_gcm_key(keyring, secret, 32));
    REFUSED(gpucrypt_seal(&out, &size, engine, keyring, plain, 1, GPUCRYPT_ARMOR), ARGUMENT,
            "armor");
    SUCCEEDS(gpucrypt_keyring_add_recipients(
        keyring, "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj"));
    REFUSED(gpucrypt_seal(&out, &size, engine, keyring, plain, 1, 0), ARGUMENT, "recipients");
    gpucrypt_keyring_destroy(keyring);
}

int main(void)
{
    uint64_t seed = 7;

    check_fill(plain, sizeof plain, &seed);
    check_fill(secret, sizeof secret, &seed);
    SUCCEEDS(gpucrypt_engine_open(&engine, "cpu", 0, 1));
    RUN(each_flipped_byte_and_each_cut_is_refused);
    RUN(the_size_of_the_key_and_every_byte_of_the_context_count);
    RUN(what_does_not_go_together_is_refused);
    gpucrypt_engine_close(engine);
    return check_end();
}
