/*
 * One core's nanoseconds for a record of 256 bytes: in a batch, and by direct calls of libcrypto on
 * one context that keeps its key. Prints the operation and the two times.
 */
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/clock.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/operations/records.h"
#include "tests/support/check.h"

enum { COUNT = 2048, SIZE = 256, TURNS = 101, TAG = GC_RECORD_TAG_SIZE };

static uint8_t key[32], nonces[COUNT][GC_RECORD_NONCE_SIZE], tags[COUNT][TAG];
static uint8_t texts[2][COUNT][SIZE]; /* what each direction takes in */
static uint8_t theirs[COUNT][SIZE], their_tags[COUNT][TAG];

static void call_directly(EVP_CIPHER_CTX *context, enum gc_direction way)
{
    for (size_t i = 0; i < COUNT; i++) {
        int written;
        CHECK(EVP_CipherInit_ex2(context, NULL, NULL, nonces[i], -1, NULL));
        CHECK(EVP_CipherUpdate(context, theirs[i], &written, texts[way][i], SIZE));
        if (way == GC_DECRYPT)
            CHECK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG, tags[i]) > 0);
        CHECK(EVP_CipherFinal_ex(context, theirs[i], &written));
        if (way == GC_ENCRYPT)
            CHECK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG, their_tags[i]) > 0);
    }
}

static void compare(struct gc_engine *engine, const char *aead, enum gc_direction way)
{
    static bool passed[COUNT];
    static uint32_t offsets[COUNT + 1];
    const struct gc_operation *operation = gc_records_operation(aead, way);
    struct gc_batch batch = {
        operation, COUNT, passed,
        .columns = {
            [GC_MESSAGE_KEY] = {key, operation->columns[GC_MESSAGE_KEY].size, .shared = true},
            [GC_MESSAGE_IV] = {.data = nonces, .size = sizeof *nonces},
            [GC_MESSAGE_INPUT] = {texts[way], sizeof *texts, offsets, .narrow = true},
            [GC_MESSAGE_OUTPUT] = {texts[!way], sizeof *texts, offsets, .narrow = true},
            [GC_RECORD_TAG] = {.data = tags, .size = TAG},
        }};
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    double times[2][TURNS];

    for (uint32_t i = 0; i <= COUNT; i++)
        offsets[i] = i * SIZE;
    CHECK(context && EVP_CipherInit_ex2(context, EVP_get_cipherbyname(aead), key, NULL,
                                        way == GC_ENCRYPT, NULL));
    for (int turn = 0; turn < TURNS; turn++) {
        double start = gc_now();
        CHECK_OK(gc_engine_run_batch(engine, &batch));
        double middle = gc_now();
        call_directly(context, way);
        times[0][turn] = middle - start;
        times[1][turn] = gc_now() - middle;
    }
    CHECK(memcmp(texts[!way], theirs, sizeof theirs) == 0);
    CHECK(memcmp(tags, their_tags, sizeof tags) == 0);
    printf("%s %.0f %.0f\n", operation->name, gc_median(times[0], TURNS) * 1e9 / COUNT,
           gc_median(times[1], TURNS) * 1e9 / COUNT);
    EVP_CIPHER_CTX_free(context);
}

int main(void)
{
    static const char *const aeads[] = {"ChaCha20-Poly1305", "AES-128-GCM", "AES-256-GCM"};
    struct gc_engine *engine;
    uint64_t seed = 5;

    check_fill(key, sizeof key, &seed);
    check_fill(nonces, sizeof nonces, &seed);
    check_fill(texts, sizeof texts, &seed);
    CHECK_OK(gc_engine_open(&engine, &(struct gc_engine_config){.backend = "cpu", .threads = 1}));
    for (size_t i = 0; i < GC_COUNT(aeads); i++) {
        compare(engine, aeads[i], GC_ENCRYPT);
        compare(engine, aeads[i], GC_DECRYPT);
    }
    gc_engine_close(engine);
    return 0;
}
