/* What gpucrypt_batch_seal() and gpucrypt_batch_open() add to the records of records_test.c. */
#include "kernels/gpucrypt_batch.h"
#include "tests/support/library.h"

enum { COUNT = 3, SIZE = 5 };

static const char aead[] = "chacha20-poly1305", plain[] = "firstotherthird";
static uint8_t text[COUNT][SIZE], nonce[COUNT][12], tag[COUNT][16], opened[COUNT][SIZE];
static bool passed[COUNT];

static gpucrypt_batch batch = {.count = COUNT, .passed = passed};
static const gpucrypt_column key = {test_secret, 32, .flags = GPUCRYPT_COLUMN_SHARED},
                             plaintexts = {.data = plain, .size = SIZE},
                             ciphertexts = {.data = text, .size = SIZE},
                             nonces = {.data = nonce, .size = 12}, tags = {.data = tag, .size = 16},
                             results = {.data = opened, .size = SIZE};

static gpucrypt_status seal(const gpucrypt_column *with_nonces, unsigned flags)
{
    return gpucrypt_batch_seal(&batch, aead, &ciphertexts, with_nonces, &tags, &key, &plaintexts,
                               NULL, flags);
}

static void nonces_are_drawn_unless_they_are_the_callers_own(void)
{
    uint8_t first[sizeof nonce], first_tags[sizeof tag];

    SUCCEEDS(seal(&nonces, 0));
    memcpy(first, nonce, sizeof first);
    memcpy(first_tags, tag, sizeof tag);
    SUCCEEDS(seal(&nonces, GPUCRYPT_OWN_NONCES));
    CHECK(memcmp(first, nonce, sizeof first) == 0 && memcmp(first_tags, tag, sizeof tag) == 0);
    SUCCEEDS(seal(&nonces, 0));
    for (size_t i = 0; i < COUNT; i++)
        CHECK(memcmp(first + 12 * i, nonce[i], 12) != 0);
}

static void a_forgery_fails_the_call_but_not_the_other_records(void)
{
    SUCCEEDS(seal(&nonces, 0));
    tag[1][15] ^= 1;
    REFUSED(gpucrypt_batch_open(&batch, aead, &results, &key, &ciphertexts, &nonces, &tags, NULL),
            AUTH, "item 1");
    CHECK(passed[0] && !passed[1] && passed[2]);
    CHECK(memcmp(opened, "first\0\0\0\0\0third", sizeof opened) == 0);
}

static void mistakes_are_refused_and_pass_no_record(void)
{
    gpucrypt_column one_nonce = {nonce, 12, .flags = GPUCRYPT_COLUMN_SHARED};

    SUCCEEDS(seal(&nonces, 0));
    REFUSED(seal(&one_nonce, GPUCRYPT_OWN_NONCES), ARGUMENT, "cannot share a nonce");
    CHECK(!memchr(passed, true, COUNT));
    REFUSED(seal(&nonces, 2), ARGUMENT, "unknown flags");
    REFUSED(seal(NULL, 0), ARGUMENT, "NULL");
    REFUSED(seal(&(gpucrypt_column){.data = tag, .size = 12}, 0), ARGUMENT, "overlap");
    REFUSED(
        gpucrypt_batch_open(&batch, aead, &ciphertexts, &key, &ciphertexts, &nonces, &tags, NULL),
        ARGUMENT, "overlap");
    REFUSED(gpucrypt_batch_open(&batch, NULL, &results, &key, &ciphertexts, &nonces, &tags, NULL),
            ARGUMENT, "NULL");
}

int main(void)
{
    SUCCEEDS(gpucrypt_engine_open(&batch.engine, "cpu", 0, 0));
    RUN(nonces_are_drawn_unless_they_are_the_callers_own);
    RUN(a_forgery_fails_the_call_but_not_the_other_records);
    RUN(mistakes_are_refused_and_pass_no_record);
    gpucrypt_engine_close(batch.engine);
    return check_end();
}
