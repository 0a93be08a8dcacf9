#include "kernels/rsa/delegate.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/operations/rsa_key.h"
#include "kernels/rsa/padding.h"
#include "pinned/secret.h"

/* A round fills a GPU several times over, and bounds the memory. A share is one worker's step. */
enum { ROUND_ITEMS = 67584, SHARE_ITEMS = 128 };

struct round {
    const struct gc_batch *batch;
    size_t first; /* the batch's item that is the raw batch's item 0 */
    size_t size;  /* of the modulus */
    const uint8_t *modulus;
    struct gc_batch raw;
    bool (*visit)(const struct round *round, struct gc_padder *padder, size_t i);
};

static uint8_t *number_of(const struct round *round, int column, size_t i)
{
    return gc_batch_bytes(&round->raw, column, i).data;
}

/* Whether a ciphertext or signature that the caller gave is a number below the modulus. */
static bool is_in_range(const struct round *round, struct gc_bytes number)
{
    return number.size == round->size && memcmp(number.data, round->modulus, number.size) < 0;
}

/* Zero stands in for a number out of range. Its power is zero, which no encoding is. */
static bool prepare(const struct round *round, struct gc_padder *padder, size_t i)
{
    const struct gc_batch *batch = round->batch;
    struct gc_bytes message = gc_batch_bytes(batch, GC_RSA_MESSAGE, round->first + i);
    struct gc_bytes number = gc_batch_bytes(batch, GC_RSA_NUMBER, round->first + i);
    uint8_t *input = number_of(round, GC_RSA_INPUT, i);

    if (gc_rsa_is_private(batch->operation) &&
        RAND_priv_bytes(number_of(round, GC_RSA_BLIND, i), (int)round->size) != 1)
        return false;
    if (batch->operation == &gc_operation_rsa_encrypt)
        return gc_oaep_encode(padder, input, message);
    if (batch->operation == &gc_operation_rsa_sign)
        return gc_pkcs1_encode(padder, input, message);
    if (is_in_range(round, number))
        memcpy(input, number.data, round->size);
    else
        memset(input, 0, round->size);
    return true;
}

static bool conclude(const struct round *round, struct gc_padder *padder, size_t i)
{
    const struct gc_batch *batch = round->batch;
    size_t item = round->first + i, start = 0;
    struct gc_bytes message = gc_batch_bytes(batch, GC_RSA_MESSAGE, item);
    uint8_t *output = number_of(round, GC_RSA_OUTPUT, i);

    if (batch->operation == &gc_operation_rsa_decrypt) {
        if (!gc_oaep_decode(padder, &start, output, message.size))
            return false;
        batch->passed[item] = start > 0;
        if (start > 0)
            gc_rsa_deliver(batch, item, output + start, round->size - start);
    } else if (batch->operation == &gc_operation_rsa_verify) {
        uint8_t wanted[GC_RSA_MAX_SIZE];
        if (!gc_pkcs1_encode(padder, wanted, message))
            return false;
        batch->passed[item] = CRYPTO_memcmp(output, wanted, round->size) == 0;
    } else {
        memcpy(gc_batch_bytes(batch, GC_RSA_NUMBER, item).data, output, round->size);
        batch->passed[item] = true;
    }
    return true;
}

static gc_status visit_share(void *context, uint64_t index)
{
    const struct round *round = context;
    size_t end = gc_min((index + 1) * SHARE_ITEMS, round->raw.count);
    struct gc_padder padder;
    bool ok = gc_padder_open(&padder, round->size, round->batch->parameters[0],
                             gc_batch_bytes(round->batch, GC_RSA_LABEL, 0));

    for (size_t i = index * SHARE_ITEMS; ok && i < end; i++)
        ok = round->visit(round, &padder, i);
    gc_padder_close(&padder);
    return ok ? GC_OK : gc_fail_libcrypto("cannot pad for RSA");
}

/* Every input is in range, so only the kernel's check of its own result can reject one. */
static gc_status run_round(struct gc_engine *engine, struct round *round)
{
    struct gc_workers *workers = gc_engine_workers(engine);
    size_t shares = gc_units(round->raw.count, SHARE_ITEMS);

    round->visit = prepare;
    gc_status status = gc_workers_spread(workers, shares, visit_share, round);
    if (status == GC_OK)
        status = gc_engine_run_batch(engine, &round->raw);
    if (status == GC_ERR_AUTH)
        return gc_fail(GC_ERR_DEVICE, "an RSA result failed its check with the public exponent: "
                                      "the key is damaged, or the GPU is faulty");
    round->visit = conclude;
    return status == GC_OK ? gc_workers_spread(workers, shares, visit_share, round) : status;
}

static gc_status run_rounds(struct gc_engine *engine, const struct gc_batch *batch,
                            const struct gc_operation *operation,
                            const struct gc_rsa_private_key *key)
{
    size_t size = (size_t)EVP_PKEY_get_size(batch->key), most = gc_min(batch->count, ROUND_ITEMS);
    int columns = gc_operation_columns(operation);
    uint8_t *numbers = gc_secret_alloc((columns - GC_RSA_INPUT) * most * size);
    struct round round = {
        batch, 0, size, key->public_key.n.value + GC_RSA_MAX_SIZE - size,
        .raw = {operation, .key = batch->key, .keys_on_gpu = batch->keys_on_gpu,
                .columns = {{key, operation->columns[GC_RSA_KEY].size, .shared = true}}}};
    gc_status status;

    if (!numbers)
        return gc_fail_memory();
    for (int c = GC_RSA_INPUT; c < columns; c++)
        round.raw.columns[c] =
            (struct gc_column){.data = numbers + (c - GC_RSA_INPUT) * most * size, .size = size};
    do { /* even for no items, since those may announce more */
        round.raw.count = gc_min(batch->count - round.first, most);
        round.raw.passed = most ? batch->passed + round.first : NULL;
        round.raw.more = batch->more + batch->count - round.first - round.raw.count;
        status = run_round(engine, &round);
        round.first += round.raw.count;
    } while (status == GC_OK && round.first < batch->count);
    gc_secret_free(numbers);
    gc_slice_zero_rejected(&(struct gc_slice){batch, .count = batch->count});
    return status;
}

gc_status gc_rsa_delegate(struct gc_engine *engine, const struct gc_batch *batch, bool *taken)
{
    *taken = false;
    if (gc_rsa_is_private(batch->operation) && !batch->keys_on_gpu)
        return GC_OK;

    const struct gc_operation *operation;
    struct gc_rsa_private_key *key = gc_secret_alloc(sizeof *key);
    if (!key)
        return gc_fail_memory();
    gc_status status = gc_rsa_is_private(batch->operation)
                           ? gc_rsa_key_export_private(&operation, key, batch->key)
                           : gc_rsa_key_export_public(&operation, &key->public_key, batch->key);
    *taken = status == GC_OK && operation;
    if (*taken)
        status = run_rounds(engine, batch, operation, key);
    gc_secret_free(key);
    return status;
}
