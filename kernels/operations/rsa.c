/*
 * RSA without padding, on many numbers under one key. On the CPU it is libcrypto's, which takes the
 * batch's `key`, and blinds and checks by itself. Callers want the schemes of rsa/schemes.h.
 */
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <string.h>

#include "kernels/job/sample.h"
#include "kernels/operations/rsa_key.h"

static bool is_private(const struct gc_batch *batch)
{
    return batch->operation != &gc_operation_rsa_public;
}

/* A private key starts with its public key. */
static const uint8_t *modulus_of(const struct gc_batch *batch)
{
    const struct gc_rsa_public_key *key = batch->columns[GC_RSA_KEY].data;
    return key->n.value + GC_RSA_MAX_SIZE - EVP_PKEY_get_size(batch->key);
}

static gc_status check(const struct gc_batch *batch, size_t item)
{
    for (int c = GC_RSA_INPUT; c < gc_operation_columns(batch->operation); c++)
        if (gc_batch_bytes(batch, c, item).size != (size_t)EVP_PKEY_get_size(batch->key))
            return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu is not as long as the modulus",
                           batch->operation->columns[c].name, item);
    return GC_OK;
}

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    const struct gc_batch *batch = slice->batch;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, batch->key, NULL);
    bool ok = context &&
              (is_private(batch) ? EVP_PKEY_decrypt_init : EVP_PKEY_encrypt_init)(context) == 1 &&
              EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) == 1;

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        struct gc_bytes in = gc_slice_bytes(slice, GC_RSA_INPUT, i);
        struct gc_bytes out = gc_slice_bytes(slice, GC_RSA_OUTPUT, i);
        if (memcmp(in.data, modulus_of(batch), in.size) >= 0)
            continue;
        ok = (is_private(batch) ? EVP_PKEY_decrypt : EVP_PKEY_encrypt)(context, out.data, &out.size,
                                                                       in.data, in.size) == 1;
        gc_slice_finish(slice, i, ok);
    }
    EVP_PKEY_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("RSA failed");
}

static double cost(const struct gc_batch *batch, size_t item)
{
    (void)item;
    return gc_rsa_key_cost(batch->key, is_private(batch));
}

/* Samples */

/* base^bits modulo 2^bits looks like noise. With its top two bits set, a prime is `gap` above. */
static bool find_prime(BIGNUM *prime, unsigned base, int bits, unsigned gap)
{
    bool ok = prime && BN_one(prime);

    for (int i = 0; ok && i < bits; i++)
        ok = BN_mul_word(prime, base);
    return ok && BN_mask_bits(prime, bits) && BN_set_bit(prime, bits - 1) &&
           BN_set_bit(prime, bits - 2) && BN_add_word(prime, gap);
}

static gc_status sample_key(struct gc_sample *sample, int bits)
{
    static const unsigned gaps[][2] = {{662, 1290}, {302, 2262}, {138, 1530}};
    struct gc_batch *batch = &sample->batch;
    void *key = gc_sample_shared(sample, GC_RSA_KEY, batch->operation->columns[GC_RSA_KEY].size);
    const struct gc_operation *fitting;
    BIGNUM *p = BN_new(), *q = BN_new();
    bool ok = key && find_prime(p, 3, bits / 2, gaps[bits / 1024 - 2][0]) &&
              find_prime(q, 5, bits / 2, gaps[bits / 1024 - 2][1]);

    gc_status status = ok ? gc_rsa_key_of_primes(&batch->key, p, q, RSA_F4) : gc_fail_memory();
    BN_free(p);
    BN_free(q);
    if (status != GC_OK)
        return status;
    return is_private(batch) ? gc_rsa_key_export_private(&fitting, key, batch->key)
                             : gc_rsa_key_export_public(&fitting, key, batch->key);
}

static gc_status make_sample(struct gc_sample *sample)
{
    const struct gc_batch *batch = &sample->batch;
    int bits = batch->operation == &gc_operation_rsa2048   ? 2048
               : batch->operation == &gc_operation_rsa4096 ? 4096
                                                           : 3072;
    size_t size = (size_t)bits / 8;

    if (is_private(batch))
        gc_sample_column(sample, GC_RSA_BLIND, size);
    gc_sample_column(sample, GC_RSA_OUTPUT, size);
    uint8_t *inputs = gc_sample_column(sample, GC_RSA_INPUT, size);
    gc_status status = inputs ? sample_key(sample, bits) : gc_fail_memory();
    if (status != GC_OK)
        return status;

    for (size_t i = 0; i < batch->count; i++)
        inputs[i * size] >>= 1;
    if (!sample->for_speed && batch->count > 1) { /* n - 1, and n, which is rejected */
        memcpy(inputs, modulus_of(batch), size);
        memcpy(inputs + size, modulus_of(batch), size);
        inputs[size - 1]--;
    }
    return GC_OK;
}

#define RSA_NUMBERS                                                                          \
    [GC_RSA_INPUT] = {"input", .secret = true}, [GC_RSA_OUTPUT] = {"output", .output = true, \
                                                                   .secret = true}

#define RSA_HOST .check = check, .run = run, .cost = cost, .sample = make_sample, .rejects = true

#define RSA_PRIVATE(bits)                                                                   \
    {                                                                                       \
        .name = "rsa" #bits, RSA_HOST,                                                      \
        .columns = {[GC_RSA_KEY] = {"private key", sizeof(struct gc_rsa_private_key),       \
                                    .private_key = true, .alignment = 8},                   \
                    RSA_NUMBERS,                                                            \
                    [GC_RSA_BLIND] = {"blind", .secret = true}},                            \
        .steps = {{&gc_module_rsa##bits, .threads_per_item = GC_RSA_PRIVATE_TEAM}},         \
        .scratch_per_item = GC_RSA_SCRATCH_NUMBERS * GC_RSA_PRIVATE_TEAM *                  \
                            GC_RSA_LIMBS((bits) / 2, GC_RSA_PRIVATE_TEAM) * sizeof(gc_u32), \
        .gpu_cores = 350, .gpu_items = GC_RSA_LAYER_ITEMS,                                  \
        .slice_size = 2 * GC_RSA_LAYER_ITEMS * (3 * (bits) / 8 + 1), .test_items = 4,       \
        .speed_items = 6 * GC_RSA_LAYER_ITEMS,                                              \
    }

const struct gc_operation gc_operation_rsa2048 = RSA_PRIVATE(2048);
const struct gc_operation gc_operation_rsa3072 = RSA_PRIVATE(3072);
const struct gc_operation gc_operation_rsa4096 = RSA_PRIVATE(4096);

const struct gc_operation gc_operation_rsa_public = {
    .name = "rsa-public",
    RSA_HOST,
    .columns = {[GC_RSA_KEY] = {"public key", sizeof(struct gc_rsa_public_key), .alignment = 8},
                RSA_NUMBERS},
    .steps = {{&gc_module_rsa_public, .threads_per_item = GC_RSA_PUBLIC_TEAM}},
    .slice_size = 8 << 20,
    .gpu_cores = 100,
    .gpu_items = 2112,
    .test_items = 20,
    .speed_items = 67584,
};
