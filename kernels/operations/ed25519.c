/*
 * Ed25519 on many keys and messages. On the CPU it is libcrypto's, except for child keys, which
 * libcrypto can neither make nor sign with: those take the host's build of the kernel.
 */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/job/sample.h"
#include "kernels/operations/raw_key.h"
#include "kernels/pubkey/ed25519.h"

enum { SPEED_MESSAGE_SIZE = 32, SPEED_KEYS = 4096 };

static gc_status admit_children(void)
{
    if (EVP_default_properties_is_fips_enabled(NULL))
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "OpenSSL's configuration sets fips=yes, and libcrypto has no child keys");
    return GC_OK;
}

static gc_status check_keygen(const struct gc_batch *batch, size_t item)
{
    size_t size = gc_batch_bytes(batch, GC_KEYGEN_PAIR, item).size;

    if (size != 0 && size != GC_ED25519_PAIR_SIZE)
        return gc_fail(GC_ERR_ARGUMENT, "the key pair of item %zu has %zu bytes, not %d", item,
                       size, GC_ED25519_PAIR_SIZE);
    return GC_OK;
}

/* Column 0 has the pairs, whether they sign or are added to. */
static gc_status check_pair(const struct gc_batch *batch, size_t item)
{
    size_t size = gc_batch_bytes(batch, GC_ED25519_KEY, item).size;

    if (size != GC_ED25519_PAIR_SIZE && size != GC_ED25519_CHILD_SIZE)
        return gc_fail(GC_ERR_ARGUMENT, "the key pair of item %zu has %zu bytes, not %d or %d",
                       item, size, GC_ED25519_PAIR_SIZE, GC_ED25519_CHILD_SIZE);
    return GC_OK;
}

static gc_status check_signing(const struct gc_batch *batch, size_t item)
{
    if (gc_batch_bytes(batch, GC_ED25519_KEY, item).size != GC_ED25519_CHILD_SIZE)
        return check_pair(batch, item);
    if (gc_batch_bytes(batch, GC_ED25519_MESSAGE, item).size > GC_MAX_GPU_ITEM)
        return gc_fail(GC_ERR_UNSUPPORTED, "item %zu: a child key signs at most %d MiB", item,
                       (int)(GC_MAX_GPU_ITEM / GC_MIB));
    return GC_OK;
}

/* The CPU's versions */

static bool find_public_key(uint8_t *public_key, EVP_PKEY_CTX *importer, const uint8_t *seed)
{
    size_t size = GC_CURVE_SIZE;
    EVP_PKEY *pair = gc_raw_key_import(importer, seed, NULL);
    bool ok = pair && EVP_PKEY_get_raw_public_key(pair, public_key, &size);

    EVP_PKEY_free(pair);
    return ok;
}

static gc_status run_keygen(const struct gc_slice *slice, enum gc_simd level)
{
    EVP_PKEY_CTX *importer = gc_raw_key_importer("ED25519");
    bool ok = true;

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        const uint8_t *seed = gc_slice_bytes(slice, GC_KEYGEN_SEED, i).data;
        uint8_t *public_key = gc_slice_bytes(slice, GC_KEYGEN_PUBLIC, i).data;
        struct gc_bytes pair = gc_slice_bytes(slice, GC_KEYGEN_PAIR, i);

        ok = find_public_key(public_key, importer, seed);
        if (ok && pair.size > 0)
            memcpy(mempcpy(pair.data, seed, GC_CURVE_SIZE), public_key, GC_CURVE_SIZE);
        gc_slice_finish(slice, i, ok);
    }
    EVP_PKEY_CTX_free(importer);
    return ok ? GC_OK : gc_fail_libcrypto("cannot make an Ed25519 key");
}

static gc_status sign(struct gc_bytes signature, EVP_PKEY_CTX *importer, struct gc_bytes pair,
                      struct gc_bytes message)
{
    if (pair.size == GC_ED25519_CHILD_SIZE) {
        gc_status status = admit_children();
        if (status == GC_OK)
            ed25519_sign(signature.data, pair.data, pair.size, message.data, message.size);
        return status;
    }
    EVP_PKEY *key = gc_raw_key_import(importer, pair.data, pair.data + GC_CURVE_SIZE);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok =
        key && context && EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestSign(context, signature.data, &signature.size, message.data, message.size) == 1;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return ok ? GC_OK : gc_fail_libcrypto("cannot sign with Ed25519");
}

static gc_status run_sign(const struct gc_slice *slice, enum gc_simd level)
{
    EVP_PKEY_CTX *importer = gc_raw_key_importer("ED25519");
    gc_status status = GC_OK;

    (void)level;
    for (size_t i = 0; status == GC_OK && i < slice->count; i++) {
        status = sign(gc_slice_bytes(slice, GC_ED25519_SIGNATURE, i), importer,
                      gc_slice_bytes(slice, GC_ED25519_KEY, i),
                      gc_slice_bytes(slice, GC_ED25519_MESSAGE, i));
        gc_slice_finish(slice, i, status == GC_OK);
    }
    EVP_PKEY_CTX_free(importer);
    return status;
}

static gc_status run_verify(const struct gc_slice *slice, enum gc_simd level)
{
    EVP_PKEY_CTX *importer = gc_raw_key_importer("ED25519");
    bool ok = true;

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        struct gc_bytes signature = gc_slice_bytes(slice, GC_ED25519_SIGNATURE, i);
        struct gc_bytes message = gc_slice_bytes(slice, GC_ED25519_MESSAGE, i);
        EVP_PKEY *key =
            gc_raw_key_import(importer, NULL, gc_slice_bytes(slice, GC_ED25519_KEY, i).data);
        EVP_MD_CTX *context = EVP_MD_CTX_new();

        ok = key && context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1;
        if (ok && EVP_DigestVerify(context, signature.data, signature.size, message.data,
                                   message.size) == 1)
            gc_slice_finish(slice, i, true);
        else if (ok)
            ERR_clear_error();
        EVP_MD_CTX_free(context);
        EVP_PKEY_free(key);
    }
    EVP_PKEY_CTX_free(importer);
    return ok ? GC_OK : gc_fail_libcrypto("cannot verify with Ed25519");
}

static gc_status run_add(const struct gc_slice *slice, enum gc_simd level)
{
    gc_status status = admit_children();

    (void)level;
    for (size_t i = 0; status == GC_OK && i < slice->count; i++) {
        struct gc_bytes parent = gc_slice_bytes(slice, GC_ADD_PARENT, i);
        const uint8_t *scalar = gc_slice_bytes(slice, GC_ADD_SCALAR, i).data;
        uint8_t *child = gc_slice_bytes(slice, GC_ADD_CHILD, i).data;
        bool passed = true;

        if (parent.size == GC_CURVE_SIZE)
            passed = ed25519_add_public(child, parent.data, scalar);
        else
            ed25519_add_pair(child, parent.data, parent.size, scalar);
        gc_slice_finish(slice, i, passed);
    }
    return status;
}

/* Costs */

static double key_cost(const struct gc_batch *batch, size_t item)
{
    (void)item;
    return batch->operation == &gc_operation_ed25519_keygen ? 45e-6 : 70e-6;
}

static double signature_cost(const struct gc_batch *batch, size_t item)
{
    double hashing = 1.6e-9 * (double)gc_batch_bytes(batch, GC_ED25519_MESSAGE, item).size;
    return batch->operation == &gc_operation_ed25519_sign ? 50e-6 + 2 * hashing : 150e-6 + hashing;
}

/* Samples */

static gc_status sample_keygen(struct gc_sample *sample)
{
    gc_sample_column(sample, GC_KEYGEN_SEED, GC_CURVE_SIZE);
    gc_sample_column(sample, GC_KEYGEN_PUBLIC, GC_CURVE_SIZE);
    gc_sample_column(sample, GC_KEYGEN_PAIR, GC_ED25519_PAIR_SIZE);
    return GC_OK;
}

/* Passes the sizes at which each of the two hashes takes another block: 48, 80, 176 and 208. */
static size_t message_size(size_t item)
{
    return item / 2 * 16 - (item % 2 && item > 1);
}

static void sample_messages(struct gc_sample *sample)
{
    if (sample->for_speed)
        gc_sample_shared(sample, GC_ED25519_MESSAGE, SPEED_MESSAGE_SIZE);
    else
        gc_sample_ragged(sample, GC_ED25519_MESSAGE, message_size);
}

static size_t pair_size(size_t item)
{
    return item % 3 ? GC_ED25519_PAIR_SIZE : GC_ED25519_CHILD_SIZE;
}

/* The halves of a pair need not match for the results to be comparable. */
static void sample_pairs(struct gc_sample *sample)
{
    if (sample->for_speed)
        gc_sample_column(sample, GC_ED25519_KEY, GC_ED25519_PAIR_SIZE);
    else
        gc_sample_ragged(sample, GC_ED25519_KEY, pair_size);
}

static gc_status sample_sign(struct gc_sample *sample)
{
    sample_pairs(sample);
    sample_messages(sample);
    gc_sample_column(sample, GC_ED25519_SIGNATURE, GC_ED25519_SIGNATURE_SIZE);
    return GC_OK;
}

/*
 * Turns the noise of column 0 into public keys, and signs with them if there are `signatures`. Keys
 * repeat after SPEED_KEYS, to save the CPU's time; no back end gains from that.
 */
static gc_status sample_public_keys(struct gc_sample *sample, uint8_t *signatures)
{
    uint8_t *keys = gc_sample_column(sample, GC_ED25519_KEY, GC_CURVE_SIZE);
    if (!keys)
        return gc_fail_memory();
    EVP_PKEY_CTX *importer = gc_raw_key_importer("ED25519");
    size_t count = sample->batch.count;
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < gc_min(count, SPEED_KEYS); i++) {
        uint8_t pair[GC_ED25519_PAIR_SIZE], *key = keys + i * GC_CURVE_SIZE;
        memcpy(pair, key, GC_CURVE_SIZE);
        if (!find_public_key(key, importer, pair))
            status = gc_fail_libcrypto("cannot make an Ed25519 key");
        memcpy(pair + GC_CURVE_SIZE, key, GC_CURVE_SIZE);
        if (status == GC_OK && signatures)
            status = sign(gc_batch_bytes(&sample->batch, GC_ED25519_SIGNATURE, i), importer,
                          (struct gc_bytes){pair, sizeof pair},
                          gc_batch_bytes(&sample->batch, GC_ED25519_MESSAGE, i));
    }
    EVP_PKEY_CTX_free(importer);
    for (size_t i = SPEED_KEYS; i < count; i++) {
        memcpy(keys + i * GC_CURVE_SIZE, keys + i % SPEED_KEYS * GC_CURVE_SIZE, GC_CURVE_SIZE);
        if (signatures)
            memcpy(signatures + i * GC_ED25519_SIGNATURE_SIZE,
                   signatures + i % SPEED_KEYS * GC_ED25519_SIGNATURE_SIZE,
                   GC_ED25519_SIGNATURE_SIZE);
    }
    if (!sample->for_speed && count > 1)
        words_store(keys + GC_CURVE_SIZE, (words256){{2}}); /* no point has this y */
    return status;
}

static gc_status sample_verify(struct gc_sample *sample)
{
    sample_messages(sample);
    uint8_t *signatures = gc_sample_column(sample, GC_ED25519_SIGNATURE, GC_ED25519_SIGNATURE_SIZE);
    gc_status status = sample_public_keys(sample, signatures);

    if (status == GC_OK && !sample->for_speed && sample->batch.count > 3) {
        uint8_t *s = gc_batch_bytes(&sample->batch, GC_ED25519_SIGNATURE, 2).data + GC_CURVE_SIZE;
        words_store(s, words_add(words_load(s), scalar_order));
        gc_batch_bytes(&sample->batch, GC_ED25519_MESSAGE, 3).data[0] ^= 1;
    }
    return status;
}

static gc_status sample_add(struct gc_sample *sample)
{
    size_t child_size = sample->batch.operation->columns[GC_ADD_CHILD].size;

    gc_sample_column(sample, GC_ADD_SCALAR, GC_CURVE_SIZE);
    gc_sample_column(sample, GC_ADD_CHILD, child_size);
    if (child_size == GC_CURVE_SIZE)
        return sample_public_keys(sample, NULL);
    sample_pairs(sample);
    return GC_OK;
}

#define ON_GPU(name)                                                                 \
    .steps = {{.module = &gc_module_##name}}, .gpu_cores = 1000, .gpu_items = 16384, \
    .test_items = 32, .speed_items = 270336

const struct gc_operation gc_operation_ed25519_keygen = {
    .name = "ed25519-keygen",
    .columns = {[GC_KEYGEN_SEED] = {"seed", GC_CURVE_SIZE, .private_key = true},
                [GC_KEYGEN_PUBLIC] = {"public key", GC_CURVE_SIZE, .output = true},
                [GC_KEYGEN_PAIR] = {"key pair", .output = true, .secret = true}},
    .check = check_keygen,
    .run = run_keygen,
    .cost = key_cost,
    .sample = sample_keygen,
    ON_GPU(ed25519_keygen),
};

const struct gc_operation gc_operation_ed25519_sign = {
    .name = "ed25519-sign",
    .columns = {[GC_ED25519_KEY] = {"key pair", .private_key = true},
                [GC_ED25519_MESSAGE] = {"message", .secret = true},
                [GC_ED25519_SIGNATURE] = {"signature", GC_ED25519_SIGNATURE_SIZE, .output = true}},
    .check = check_signing,
    .run = run_sign,
    .cost = signature_cost,
    .sample = sample_sign,
    ON_GPU(ed25519_sign),
};

const struct gc_operation gc_operation_ed25519_verify = {
    .name = "ed25519-verify",
    .columns = {[GC_ED25519_KEY] = {"public key", .size = GC_CURVE_SIZE},
                [GC_ED25519_MESSAGE] = {"message", .secret = true},
                [GC_ED25519_SIGNATURE] = {"signature", .size = GC_ED25519_SIGNATURE_SIZE}},
    .run = run_verify,
    .cost = signature_cost,
    .sample = sample_verify,
    .rejects = true,
    ON_GPU(ed25519_verify),
};

const struct gc_operation gc_operation_ed25519_add_pair = {
    .name = "ed25519-add-pair",
    .columns = {[GC_ADD_PARENT] = {"key pair", .private_key = true},
                [GC_ADD_SCALAR] = {"scalar", GC_CURVE_SIZE, .secret = true},
                [GC_ADD_CHILD] = {"child's key pair", GC_ED25519_CHILD_SIZE, .output = true,
                                  .secret = true}},
    .check = check_pair,
    .run = run_add,
    .cost = key_cost,
    .sample = sample_add,
    ON_GPU(ed25519_add_pair),
};

const struct gc_operation gc_operation_ed25519_add_public = {
    .name = "ed25519-add-public",
    .columns = {[GC_ADD_PARENT] = {"public key", .size = GC_CURVE_SIZE},
                [GC_ADD_SCALAR] = {"scalar", GC_CURVE_SIZE, .secret = true},
                [GC_ADD_CHILD] = {"child's public key", GC_CURVE_SIZE, .output = true}},
    .run = run_add,
    .cost = key_cost,
    .sample = sample_add,
    .rejects = true,
    ON_GPU(ed25519_add_public),
};
