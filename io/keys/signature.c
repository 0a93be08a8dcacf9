#include "io/keys/signature.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/pubkey/curve_columns.h"
#include "kernels/rsa/schemes.h"
#include "pinned/secret.h"

const char *const gc_algorithm_names[] = {"ssh-ed25519", "rsa-sha2-512", "rsa-sha2-256"};

/* Some signers drop the leading zeros of an RSA signature, and OpenSSH puts them back. */
bool gc_signature_set(struct gc_signature *item, const uint8_t *bytes, size_t size)
{
    item->size = (size_t)EVP_PKEY_get_size(item->key);
    if (size > item->size || (size < item->size && item->algorithm == GC_ED25519))
        return false;
    memset(item->bytes, 0, item->size - size);
    memcpy(item->bytes + item->size - size, bytes, size);
    return true;
}

/* Items that can share a batch: all that use Ed25519, or those with one RSA key and hash. */
struct selection {
    struct gc_signature *items;
    size_t count;
    struct gc_batch batch;
    struct gc_column messages, signatures; /* they point into the items */
    uint64_t *offsets, *message_sizes, *sizes;
    bool *taken; /* by this batch or an earlier one */
};

static struct gc_signature *selected(const struct selection *selection, size_t i)
{
    return selection->items + selection->offsets[i] / sizeof *selection->items;
}

/* Release it either way. */
static gc_status begin_selection(struct selection *selection, struct gc_signature *items,
                                 size_t count)
{
    size_t span = (count - 1) * sizeof *items;
    uint64_t *numbers = calloc(3 * count, sizeof *numbers);
    bool *flags = calloc(2 * count, sizeof *flags);

    *selection = (struct selection){items, count, .offsets = numbers, .taken = flags};
    if (!numbers || !flags)
        return gc_fail_memory();
    selection->batch.passed = flags + count;
    selection->message_sizes = numbers + count;
    selection->sizes = numbers + 2 * count;
    selection->messages = (struct gc_column){items->message, span + sizeof items->message, numbers,
                                             .sizes = selection->message_sizes};
    selection->signatures = (struct gc_column){items->bytes, span + sizeof items->bytes, numbers,
                                               .sizes = selection->sizes};
    return GC_OK;
}

static void release_selection(struct selection *selection)
{
    free(selection->offsets);
    free(selection->taken);
}

/* Starts the next batch, if an item is left. */
static bool select_next(struct selection *selection)
{
    struct gc_batch *batch = &selection->batch;
    const struct gc_signature *first = NULL;

    *batch = (struct gc_batch){.passed = batch->passed};
    for (size_t i = 0; i < selection->count; i++) {
        struct gc_signature *item = &selection->items[i];

        if (!item->key || selection->taken[i])
            continue;
        first = first ? first : item;
        if (item->algorithm != first->algorithm ||
            (item->algorithm != GC_ED25519 && item->key != first->key))
            continue;
        selection->taken[i] = true;
        selection->offsets[batch->count] = i * sizeof *item;
        selection->message_sizes[batch->count] = item->message_size;
        selection->sizes[batch->count++] = item->size = (size_t)EVP_PKEY_get_size(item->key);
    }
    return first != NULL;
}

static gc_status run_rsa(struct gc_engine *engine, struct selection *selection,
                         const struct gc_operation *operation)
{
    struct gc_batch *batch = &selection->batch;
    const struct gc_signature *first = selected(selection, 0);

    batch->operation = operation;
    batch->key = first->key;
    batch->parameters[0] = first->algorithm == GC_RSA_SHA2_512 ? GC_RSA_SHA512 : GC_RSA_SHA256;
    batch->columns[GC_RSA_MESSAGE] = selection->messages;
    batch->columns[GC_RSA_NUMBER] = selection->signatures;
    return gc_engine_run_batch(engine, batch);
}

static gc_status run_ed25519(struct gc_engine *engine, struct selection *selection,
                             const struct gc_operation *operation, struct gc_column keys)
{
    struct gc_batch *batch = &selection->batch;

    batch->operation = operation;
    batch->columns[GC_ED25519_KEY] = keys;
    batch->columns[GC_ED25519_MESSAGE] = selection->messages;
    batch->columns[GC_ED25519_SIGNATURE] = selection->signatures;
    return gc_engine_run_batch(engine, batch);
}

static gc_status get_public_key(uint8_t bytes[GC_CURVE_SIZE], const EVP_PKEY *key)
{
    if (!EVP_PKEY_get_raw_public_key(key, bytes, &(size_t){GC_CURVE_SIZE}))
        return gc_fail_libcrypto("cannot read the Ed25519 key");
    return GC_OK;
}

static gc_status sign_ed25519(struct gc_engine *engine, struct selection *selection)
{
    const EVP_PKEY *key = selected(selection, 0)->key;
    uint8_t *pair = gc_secret_alloc(GC_ED25519_PAIR_SIZE);

    if (!pair)
        return gc_fail_memory();
    gc_status status = EVP_PKEY_get_raw_private_key(key, pair, &(size_t){GC_CURVE_SIZE})
                           ? get_public_key(pair + GC_CURVE_SIZE, key)
                           : gc_fail_libcrypto("cannot read the Ed25519 key");
    if (status == GC_OK)
        status = run_ed25519(engine, selection, &gc_operation_ed25519_sign,
                             (struct gc_column){pair, GC_ED25519_PAIR_SIZE, .shared = true});
    gc_secret_free(pair);
    return status;
}

static gc_status verify_ed25519(struct gc_engine *engine, struct selection *selection)
{
    uint8_t *keys = calloc(selection->count, GC_CURVE_SIZE);
    gc_status status = keys ? GC_OK : gc_fail_memory();

    for (size_t i = 0; status == GC_OK && i < selection->batch.count; i++)
        status = get_public_key(keys + i * GC_CURVE_SIZE, selected(selection, i)->key);
    if (status == GC_OK)
        status = run_ed25519(engine, selection, &gc_operation_ed25519_verify,
                             (struct gc_column){.data = keys, .size = GC_CURVE_SIZE});
    free(keys);
    return status;
}

gc_status gc_signatures_make(struct gc_engine *engine, struct gc_signature *items, size_t count,
                             bool keys_on_gpu)
{
    struct selection selection;

    gc_status status = begin_selection(&selection, items, count);
    if (status == GC_OK && select_next(&selection)) {
        selection.batch.keys_on_gpu = keys_on_gpu;
        status = selected(&selection, 0)->algorithm == GC_ED25519
                     ? sign_ed25519(engine, &selection)
                     : run_rsa(engine, &selection, &gc_operation_rsa_sign);
    }
    release_selection(&selection);
    return status;
}

gc_status gc_signatures_check(struct gc_engine *engine, struct gc_signature *items, size_t count)
{
    struct selection selection;

    gc_status status = begin_selection(&selection, items, count);
    while (status == GC_OK && select_next(&selection)) {
        status = selected(&selection, 0)->algorithm == GC_ED25519
                     ? verify_ed25519(engine, &selection)
                     : run_rsa(engine, &selection, &gc_operation_rsa_verify);
        for (size_t i = 0; i < selection.batch.count; i++)
            selected(&selection, i)->valid = selection.batch.passed[i];
        status = status == GC_ERR_AUTH ? GC_OK : status;
    }
    release_selection(&selection);
    return status;
}
