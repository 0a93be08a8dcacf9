/* On the CPU, records are libcrypto's. */
#include "kernels/operations/records.h"

#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

#include "kernels/base/numbers.h"
#include "kernels/job/sample.h"
#include "kernels/operations/message_steps.h"

enum { SPEED_SIZE = 1024, TEST_ITEMS = 100, LONG_TEST_SIZE = 200 * GC_MESSAGE_PART_SIZE + 5 };

static bool seals(const struct gc_operation *operation)
{
    return operation->columns[GC_RECORD_TAG].output;
}

static gc_status check(const struct gc_batch *batch, size_t item)
{
    static const int limited[] = {GC_MESSAGE_INPUT, GC_RECORD_ASSOCIATED};

    for (size_t i = 0; i < GC_COUNT(limited); i++)
        if (gc_column_size(&batch->columns[limited[i]], item) > GC_MAX_GPU_ITEM)
            return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu has more than %d MiB",
                           batch->operation->columns[limited[i]].name, item,
                           (int)(GC_MAX_GPU_ITEM / GC_MIB));
    return gc_message_check_output(batch, item);
}

/* Takes in all of a record but its tag. A shared key is expanded only for the first. */
static bool update(EVP_CIPHER_CTX *context, const struct gc_slice *slice, size_t i,
                   struct gc_bytes in, uint8_t *out)
{
    struct gc_bytes associated = gc_slice_bytes(slice, GC_RECORD_ASSOCIATED, i);
    bool same_key = i > 0 && slice->batch->columns[GC_MESSAGE_KEY].shared;
    int written;

    return EVP_CipherInit_ex2(context, NULL,
                              same_key ? NULL : gc_slice_bytes(slice, GC_MESSAGE_KEY, i).data,
                              gc_slice_bytes(slice, GC_MESSAGE_IV, i).data, -1, NULL) &&
           (associated.size == 0 ||
            EVP_CipherUpdate(context, NULL, &written, associated.data, (int)associated.size)) &&
           (in.size == 0 || EVP_CipherUpdate(context, out, &written, in.data, (int)in.size));
}

/* Both of these return false if libcrypto fails. */
static bool seal_record(EVP_CIPHER_CTX *context, const struct gc_slice *slice, size_t i)
{
    struct gc_bytes tag = gc_slice_bytes(slice, GC_RECORD_TAG, i);
    uint8_t *out = gc_slice_bytes(slice, GC_MESSAGE_OUTPUT, i).data;
    int none;

    bool ok = update(context, slice, i, gc_slice_bytes(slice, GC_MESSAGE_INPUT, i), out) &&
              EVP_EncryptFinal_ex(context, out, &none) &&
              EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, (int)tag.size, tag.data) > 0;
    gc_slice_finish(slice, i, ok);
    return ok;
}

/* libcrypto reads its input twice, between which a mapped file can change. So it gets a copy. */
static bool open_record(EVP_CIPHER_CTX *context, const struct gc_slice *slice, size_t i)
{
    struct gc_bytes tag = gc_slice_bytes(slice, GC_RECORD_TAG, i);
    struct gc_bytes out = gc_slice_bytes(slice, GC_MESSAGE_OUTPUT, i);
    int none;

    memcpy(out.data, gc_slice_bytes(slice, GC_MESSAGE_INPUT, i).data, out.size);
    bool ok = update(context, slice, i, out, out.data) &&
              EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, (int)tag.size, tag.data) > 0;
    if (ok && EVP_DecryptFinal_ex(context, out.data, &none) > 0)
        gc_slice_finish(slice, i, true);
    else
        memset(out.data, 0, out.size);
    return ok;
}

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    const char *aead = slice->batch->operation->context;
    bool sealing = seals(slice->batch->operation);
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, aead, NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ok = cipher && context && EVP_CipherInit_ex2(context, cipher, NULL, NULL, sealing, NULL);

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++)
        ok = sealing ? seal_record(context, slice, i) : open_record(context, slice, i);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return ok ? GC_OK : gc_fail_libcrypto("cannot run %s", aead);
}

static double cost(const struct gc_batch *batch, size_t item)
{
    size_t size = gc_column_size(&batch->columns[GC_MESSAGE_INPUT], item) +
                  gc_column_size(&batch->columns[GC_RECORD_ASSOCIATED], item);
    return 300e-9 + 0.5e-9 * (double)size;
}

static size_t text_size(size_t item)
{
    return item == 1 ? LONG_TEST_SIZE : 3 * item;
}

static size_t associated_size(size_t item)
{
    return item == 2 ? 2 * GC_MESSAGE_PART_SIZE + 1 : item % 37;
}

/* Seals the sample's input where it lies. Outside a test of speed, each column gets one forgery. */
static gc_status prepare_opening(struct gc_sample *sample)
{
    struct gc_batch sealing = sample->batch;

    sealing.operation = gc_records_operation(sealing.operation->context, GC_ENCRYPT);
    sealing.columns[GC_MESSAGE_OUTPUT] = sealing.columns[GC_MESSAGE_INPUT];
    gc_status status = run(&(struct gc_slice){&sealing, .count = sealing.count}, GC_SIMD_SCALAR);
    memset(sealing.passed, false, sealing.count);

    for (int c = 0; !sample->for_speed && c <= GC_RECORD_TAG; c++) {
        size_t item = 10 + (size_t)c;
        if (c != GC_MESSAGE_OUTPUT && item < sealing.count) {
            struct gc_bytes bytes = gc_batch_bytes(&sealing, c, item);
            bytes.data[bytes.size - 1] ^= 0x80;
        }
    }
    return status;
}

static gc_status make_sample(struct gc_sample *sample)
{
    const struct gc_operation *operation = sample->batch.operation;

    gc_sample_column(sample, GC_MESSAGE_KEY, operation->columns[GC_MESSAGE_KEY].size);
    gc_sample_column(sample, GC_MESSAGE_IV, GC_RECORD_NONCE_SIZE);
    gc_sample_column(sample, GC_RECORD_TAG, GC_RECORD_TAG_SIZE);
    if (sample->for_speed) {
        gc_sample_column(sample, GC_MESSAGE_INPUT, SPEED_SIZE);
        gc_sample_column(sample, GC_MESSAGE_OUTPUT, SPEED_SIZE);
        gc_sample_column(sample, GC_RECORD_ASSOCIATED, 16);
    } else {
        gc_sample_ragged(sample, GC_MESSAGE_INPUT, text_size);
        gc_sample_ragged(sample, GC_MESSAGE_OUTPUT, text_size);
        gc_sample_ragged(sample, GC_RECORD_ASSOCIATED, associated_size);
    }
    sample->amount *= SPEED_SIZE;
    return seals(operation) || sample->out_of_memory ? GC_OK : prepare_opening(sample);
}

/* Copying a record to a GPU takes about as long as sealing it, so "auto" stays on the CPU. */
#define RECORDS(aead, key_size, key_room, tables, from, to, sealing)                   \
    .context = (aead),                                                                 \
    .columns = {[GC_MESSAGE_KEY] = {"key", (key_size), .secret = true},                \
                [GC_MESSAGE_IV] = {"nonce", .size = GC_RECORD_NONCE_SIZE},             \
                [GC_MESSAGE_INPUT] = {(from), .secret = (sealing)},                    \
                [GC_MESSAGE_OUTPUT] = {(to), .output = true, .secret = !(sealing)},    \
                [GC_RECORD_ASSOCIATED] = {.name = "associated data"},                  \
                [GC_RECORD_TAG] = {"tag", GC_RECORD_TAG_SIZE, .output = (sealing)}},   \
    .check = check, .run = run, .scratch_per_item = GC_MESSAGE_SCRATCH(key_room),      \
    .part_size = GC_MESSAGE_PART_SIZE, .scratch_per_part = GC_RECORD_SHARE_SIZE,       \
    .constants = (tables), .cost = cost, .unsorted_classes = 4, .sample = make_sample, \
    .test_items = TEST_ITEMS, .speed_items = 270336, .unit = "B", .rejects = !(sealing)

#define SEAL(stem, cipher, hash, ...)                                                \
    {                                                                                \
        .name = stem "-seal", RECORDS(__VA_ARGS__, "plaintext", "ciphertext", true), \
        .steps = {{&(cipher), .task = GC_TASK_EXPAND_RECORD},                        \
                  {&(cipher), GC_PER_PART, .task = GC_TASK_SEAL},                    \
                  {&(hash), GC_PER_PART, .task = GC_TASK_HASH_OUTPUT},               \
                  {&(hash), GC_PER_PART, .task = GC_TASK_GATHER},                    \
                  {&(hash), .task = GC_TASK_WRITE_TAG}},                             \
    }

#define OPEN(stem, cipher, hash, ...)                                                 \
    {                                                                                 \
        .name = stem "-open", RECORDS(__VA_ARGS__, "ciphertext", "plaintext", false), \
        .steps = {{&(cipher), .task = GC_TASK_EXPAND_RECORD},                         \
                  {&(hash), GC_PER_PART, .task = GC_TASK_HASH_INPUT},                 \
                  {&(hash), GC_PER_PART, .task = GC_TASK_GATHER},                     \
                  {&(hash), .task = GC_TASK_CHECK_TAG},                               \
                  {&(cipher), GC_PER_PART, .task = GC_TASK_OPEN}},                    \
    }

#define CHACHA20(way)                                                                              \
    way("chacha20-poly", gc_module_chacha20_messages, gc_module_poly1305, "ChaCha20-Poly1305", 32, \
        GC_CHACHA20_KEY_ROOM, NULL)

#define GCM(way, bits)                                                                     \
    way("aes-" #bits "-gcm", gc_module_aes_messages, gc_module_ghash, "AES-" #bits "-GCM", \
        (bits) / 8, GC_AES_KEY_ROOM, gc_aes_tables)

const struct gc_operation gc_operation_chacha20_poly1305_seal = CHACHA20(SEAL);
const struct gc_operation gc_operation_chacha20_poly1305_open = CHACHA20(OPEN);
const struct gc_operation gc_operation_aes_128_gcm_seal = GCM(SEAL, 128);
const struct gc_operation gc_operation_aes_128_gcm_open = GCM(OPEN, 128);
const struct gc_operation gc_operation_aes_256_gcm_seal = GCM(SEAL, 256);
const struct gc_operation gc_operation_aes_256_gcm_open = GCM(OPEN, 256);

const struct gc_operation *gc_records_operation(const char *aead, enum gc_direction direction)
{
    static const struct gc_operation *const pairs[][2] = {
        {&gc_operation_chacha20_poly1305_seal, &gc_operation_chacha20_poly1305_open},
        {&gc_operation_aes_128_gcm_seal, &gc_operation_aes_128_gcm_open},
        {&gc_operation_aes_256_gcm_seal, &gc_operation_aes_256_gcm_open},
    };

    for (size_t i = 0; i < GC_COUNT(pairs); i++)
        if (strcasecmp(aead, pairs[i][0]->context) == 0)
            return pairs[i][direction == GC_DECRYPT];
    return NULL;
}
