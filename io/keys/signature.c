#include "io/keys/signature.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/job/operation.h"
#include "kernels/pubkey/curve_columns.h"
#include "pinned/secret.h"

const char *const gc_algorithm_names[] = {"ssh-ed25519", "rsa-sha2-512", "rsa-sha2-256"};

static const char *const digests[GC_ALGORITHMS] = {NULL, "SHA512", "SHA256"};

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

/* Ed25519 */

/* The items of one batch. Its columns point into them. */
struct selection {
    struct gc_batch batch;
    struct gc_signature *items;
    uint64_t *offsets, *message_sizes, *sizes;
};

static struct gc_signature *selected(const struct selection *selection, size_t i)
{
    return selection->items + selection->offsets[i] / sizeof *selection->items;
}

/* Release it either way. */
static gc_status select_ed25519(struct selection *selection, struct gc_signature *items,
                                size_t count)
{
    struct gc_batch *batch = &selection->batch;
    uint64_t *numbers = calloc(3 * count, sizeof *numbers);

    *selection =
        (struct selection){{.passed = calloc(count, sizeof(bool))}, items, .offsets = numbers};
    if (!numbers || !batch->passed)
        return gc_fail_memory();
    selection->message_sizes = numbers + count;
    selection->sizes = numbers + 2 * count;
    for (size_t i = 0; i < count; i++) {
        if (!items[i].key || items[i].algorithm != GC_ED25519)
            continue;
        selection->offsets[batch->count] = i * sizeof *items;
        selection->message_sizes[batch->count] = items[i].message_size;
        selection->sizes[batch->count++] = items[i].size = GC_ED25519_SIGNATURE_SIZE;
    }
    size_t span = (count - 1) * sizeof *items;
    batch->columns[GC_ED25519_MESSAGE] =
        (struct gc_column){items->message, span + sizeof items->message, selection->offsets,
                           .sizes = selection->message_sizes};
    batch->columns[GC_ED25519_SIGNATURE] = (struct gc_column){
        items->bytes, span + sizeof items->bytes, selection->offsets, .sizes = selection->sizes};
    return GC_OK;
}

static void release_selection(struct selection *selection)
{
    free(selection->offsets);
    free(selection->batch.passed);
}

static gc_status get_public_key(uint8_t bytes[GC_CURVE_SIZE], const EVP_PKEY *key)
{
    if (!EVP_PKEY_get_raw_public_key(key, bytes, &(size_t){GC_CURVE_SIZE}))
        return gc_fail_libcrypto("cannot read the Ed25519 key");
    return GC_OK;
}

static gc_status sign_ed25519(struct gc_engine *engine, struct selection *selection)
{
    struct gc_batch *batch = &selection->batch;
    const EVP_PKEY *key = selected(selection, 0)->key;
    uint8_t *pair = gc_secret_alloc(GC_ED25519_PAIR_SIZE);

    if (!pair)
        return gc_fail_memory();
    batch->operation = &gc_operation_ed25519_sign;
    batch->columns[GC_ED25519_KEY] = (struct gc_column){pair, GC_ED25519_PAIR_SIZE, .shared = true};
    gc_status status = EVP_PKEY_get_raw_private_key(key, pair, &(size_t){GC_CURVE_SIZE})
                           ? get_public_key(pair + GC_CURVE_SIZE, key)
                           : gc_fail_libcrypto("cannot read the Ed25519 key");
    if (status == GC_OK)
        status = gc_engine_run_batch(engine, batch);
    gc_secret_free(pair);
    return status;
}

static gc_status verify_ed25519(struct gc_engine *engine, struct selection *selection)
{
    struct gc_batch *batch = &selection->batch;
    uint8_t *keys = calloc(batch->count, GC_CURVE_SIZE);
    gc_status status = keys ? GC_OK : gc_fail_memory();

    batch->operation = &gc_operation_ed25519_verify;
    batch->columns[GC_ED25519_KEY] = (struct gc_column){.data = keys, .size = GC_CURVE_SIZE};
    for (size_t i = 0; status == GC_OK && i < batch->count; i++)
        status = get_public_key(keys + i * GC_CURVE_SIZE, selected(selection, i)->key);
    if (status == GC_OK)
        status = gc_engine_run_batch(engine, batch);
    for (size_t i = 0; i < batch->count; i++)
        selected(selection, i)->valid = batch->passed[i];
    free(keys);
    return status == GC_ERR_AUTH ? GC_OK : status;
}

/* RSA */

static gc_status make_one(void *items, uint64_t index)
{
    struct gc_signature *item = (struct gc_signature *)items + index;

    if (!item->key || item->algorithm == GC_ED25519)
        return GC_OK;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    item->size = sizeof item->bytes;
    bool made =
        context &&
        EVP_DigestSignInit_ex(context, NULL, digests[item->algorithm], NULL, NULL, item->key,
                              NULL) == 1 &&
        EVP_DigestSign(context, item->bytes, &item->size, item->message, item->message_size) == 1;
    EVP_MD_CTX_free(context);
    return made ? GC_OK : gc_fail_libcrypto("cannot sign");
}

static gc_status check_one(void *items, uint64_t index)
{
    struct gc_signature *item = (struct gc_signature *)items + index;

    if (!item->key || item->algorithm == GC_ED25519)
        return GC_OK;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ready = context && EVP_DigestVerifyInit_ex(context, NULL, digests[item->algorithm], NULL,
                                                    NULL, item->key, NULL) == 1;
    item->valid = ready && EVP_DigestVerify(context, item->bytes, item->size, item->message,
                                            item->message_size) == 1;
    EVP_MD_CTX_free(context);
    if (!ready)
        return gc_fail_libcrypto("cannot verify a signature");
    ERR_clear_error();
    return GC_OK;
}

gc_status gc_signatures_make(struct gc_engine *engine, struct gc_signature *items, size_t count,
                             bool keys_on_gpu)
{
    struct selection selection;

    gc_status status = select_ed25519(&selection, items, count);
    selection.batch.keys_on_gpu = keys_on_gpu;
    if (status == GC_OK && selection.batch.count > 0)
        status = sign_ed25519(engine, &selection);
    release_selection(&selection);
    return status == GC_OK ? gc_workers_spread(gc_engine_workers(engine), count, make_one, items)
                           : status;
}

gc_status gc_signatures_check(struct gc_engine *engine, struct gc_signature *items, size_t count)
{
    struct selection selection;

    gc_status status = select_ed25519(&selection, items, count);
    if (status == GC_OK && selection.batch.count > 0)
        status = verify_ed25519(engine, &selection);
    release_selection(&selection);
    return status == GC_OK ? gc_workers_spread(gc_engine_workers(engine), count, check_one, items)
                           : status;
}
