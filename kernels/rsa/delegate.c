#include "kernels/rsa/delegate.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <stdatomic.h>

#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/operations/rsa_key.h"
#include "kernels/rsa/padding.h"
#include "pinned/secret.h"

/*
 * A round is one raw batch, and a share is one worker's step in padding or checking it. Several
 * runners take rounds, so that the GPU has work while the host is busy with any of them.
 */
enum { ROUND_ITEMS = 2 * GC_RSA_LAYER_ITEMS, SHARE_ITEMS = 256, RUNNERS = 4 };

struct rounds {
    struct gc_engine *engine;
    const struct gc_batch *batch;
    const struct gc_operation *operation;
    const struct gc_rsa_private_key *key;
    atomic_size_t next_item;
};

struct round {
    const struct gc_batch *batch;
    size_t first; /* the batch's item that is the raw batch's item 0 */
    size_t size;  /* of the modulus */
    const uint8_t *modulus;
    struct gc_batch raw;
    bool concluding;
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

    if (batch->operation == &gc_operation_rsa_encrypt)
        return gc_oaep_encode(padder, input, message, number_of(round, GC_RSA_OUTPUT, i));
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

/*
 * Blinds, or OAEP's seeds, which wait in the outputs. They are drawn for many items at once, since
 * each call takes locks that all threads share.
 */
static bool draw(const struct round *round, size_t first, size_t count)
{
    const struct gc_operation *scheme = round->batch->operation;
    int column = gc_rsa_is_private(scheme) ? GC_RSA_BLIND : GC_RSA_OUTPUT;

    return scheme == &gc_operation_rsa_verify ||
           RAND_priv_bytes(number_of(round, column, first), (int)(count * round->size)) == 1;
}

static gc_status run_share(void *context, uint64_t index)
{
    const struct round *round = context;
    size_t first = index * SHARE_ITEMS, end = gc_min(first + SHARE_ITEMS, round->raw.count);
    struct gc_padder padder;
    bool ok = gc_padder_open(&padder, round->size, round->batch->parameters[0],
                             gc_batch_bytes(round->batch, GC_RSA_LABEL, 0)) &&
              (round->concluding || draw(round, first, end - first));

    for (size_t i = first; ok && i < end; i++)
        ok = (round->concluding ? conclude : prepare)(round, &padder, i);
    gc_padder_close(&padder);
    return ok ? GC_OK : gc_fail_libcrypto("cannot pad for RSA");
}

/* Every input is in range, so only the kernel's check of its own result can reject one. */
static gc_status run_round(struct gc_engine *engine, struct round *round)
{
    struct gc_workers *workers = gc_engine_workers(engine);
    size_t shares = gc_units(round->raw.count, SHARE_ITEMS);

    round->concluding = false;
    gc_status status = gc_workers_spread(workers, shares, run_share, round);
    if (status == GC_OK)
        status = gc_engine_run_batch(engine, &round->raw);
    if (status == GC_ERR_AUTH)
        return gc_fail(GC_ERR_DEVICE, "an RSA result failed its check with the public exponent: "
                                      "the key is damaged, or the GPU is faulty");
    round->concluding = true;
    return status == GC_OK ? gc_workers_spread(workers, shares, run_share, round) : status;
}

/* A round of no items, with no memory for its numbers. */
static struct round empty_round(const struct rounds *rounds)
{
    const struct gc_batch *batch = rounds->batch;
    const struct gc_operation *operation = rounds->operation;
    size_t size = (size_t)EVP_PKEY_get_size(batch->key);
    struct round round = {
        .batch = batch,
        .size = size,
        .modulus = rounds->key->public_key.n.value + GC_RSA_MAX_SIZE - size,
        .raw = {operation, .key = batch->key, .keys_on_gpu = batch->keys_on_gpu,
                .more = batch->more},
    };

    round.raw.columns[GC_RSA_KEY] =
        (struct gc_column){rounds->key, operation->columns[GC_RSA_KEY].size, .shared = true};
    for (int c = GC_RSA_INPUT; c < gc_operation_columns(operation); c++)
        round.raw.columns[c].size = size;
    return round;
}

static gc_status take_rounds(void *context, uint64_t runner)
{
    struct rounds *rounds = context;
    const struct gc_batch *batch = rounds->batch;
    struct round round = empty_round(rounds);
    int columns = gc_operation_columns(rounds->operation);
    size_t room = gc_min(batch->count, ROUND_ITEMS) * round.size;
    uint8_t *numbers = gc_secret_alloc((columns - GC_RSA_INPUT) * room);
    gc_status status = numbers ? GC_OK : gc_fail_memory();

    (void)runner;
    for (int c = GC_RSA_INPUT; numbers && c < columns; c++)
        round.raw.columns[c].data = numbers + (c - GC_RSA_INPUT) * room;
    while (status == GC_OK &&
           (round.first = atomic_fetch_add(&rounds->next_item, ROUND_ITEMS)) < batch->count) {
        round.raw.count = gc_min(batch->count - round.first, ROUND_ITEMS);
        round.raw.passed = batch->passed + round.first;
        round.raw.more = batch->more + batch->count - round.first - round.raw.count;
        status = run_round(rounds->engine, &round);
    }
    rounds->next_item = batch->count; /* after a failure, the other runners stop too */
    gc_secret_free(numbers);
    return status;
}

static gc_status run_rounds(struct rounds *rounds)
{
    const struct gc_batch *batch = rounds->batch;

    if (batch->count == 0) { /* it announces more */
        struct round round = empty_round(rounds);
        return gc_engine_run_batch(rounds->engine, &round.raw);
    }
    gc_status status = gc_workers_spread(gc_engine_workers(rounds->engine),
                                         gc_min(gc_units(batch->count, ROUND_ITEMS), RUNNERS),
                                         take_rounds, rounds);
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
        status = run_rounds(&(struct rounds){engine, batch, operation, key, 0});
    gc_secret_free(key);
    return status;
}
