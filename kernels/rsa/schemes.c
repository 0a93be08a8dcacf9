/* What the schemes require of a batch, and their CPU versions. */
#include "kernels/rsa/schemes.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include "kernels/operations/rsa_key.h"
#include "kernels/rsa/delegate.h"
#include "kernels/rsa/padding.h"
#include "pinned/secret.h"

enum { MOST_SIZE = OPENSSL_RSA_MAX_MODULUS_BITS / 8 };

const char *const gc_rsa_hash_names[GC_RSA_HASHES] = {"sha256", "sha384", "sha512", "sha1"};

static bool is_oaep(const struct gc_batch *batch)
{
    return batch->operation->columns[GC_RSA_LABEL].name != NULL;
}

static gc_status check_shared(const struct gc_batch *batch)
{
    enum gc_rsa_hash hash = batch->parameters[0];
    size_t size = (size_t)EVP_PKEY_get_size(batch->key);
    const struct gc_column *label = &batch->columns[GC_RSA_LABEL];

    if (hash >= (is_oaep(batch) ? GC_RSA_HASHES : GC_RSA_SHA1))
        return gc_fail(GC_ERR_ARGUMENT, "the hash must be %ssha256, sha384 or sha512",
                       is_oaep(batch) ? "sha1, " : "");
    if (size > MOST_SIZE)
        return gc_fail(GC_ERR_UNSUPPORTED, "an RSA key can have at most %d bits", 8 * MOST_SIZE);
    if (size < (is_oaep(batch) ? gc_oaep_overhead(hash) : gc_pkcs1_least_size(hash)))
        return gc_fail(GC_ERR_ARGUMENT, "an RSA key of %d bits is too short for %s",
                       EVP_PKEY_get_bits(batch->key), gc_rsa_hash_names[hash]);
    if (label->offsets || (label->size > 0 && !label->shared) || label->size > INT_MAX)
        return gc_fail(GC_ERR_ARGUMENT, "all items must share one label, of under 2 GiB");
    if (gc_batch_is_on_device(batch))
        return gc_fail(GC_ERR_ARGUMENT, "RSA pads on the host, so it takes no device memory");
    return GC_OK;
}

static gc_status check(const struct gc_batch *batch, size_t item)
{
    gc_status status = item == 0 ? check_shared(batch) : GC_OK;
    if (status != GC_OK)
        return status;

    const struct gc_column_type *number = &batch->operation->columns[GC_RSA_NUMBER];
    size_t size = (size_t)EVP_PKEY_get_size(batch->key);
    if (number->output && gc_batch_bytes(batch, GC_RSA_NUMBER, item).size != size)
        return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu must have %zu bytes, like the modulus",
                       number->name, item, size);
    size_t room = size - gc_oaep_overhead(batch->parameters[0]);
    if (batch->operation == &gc_operation_rsa_encrypt &&
        gc_batch_bytes(batch, GC_RSA_MESSAGE, item).size > room)
        return gc_fail(GC_ERR_ARGUMENT,
                       "the message of item %zu is too long: this key and hash take %zu bytes",
                       item, room);
    return GC_OK;
}

static bool start_oaep(EVP_PKEY_CTX *context, const struct gc_batch *batch)
{
    char *hash = (char *)gc_rsa_hash_names[batch->parameters[0]];
    struct gc_bytes label = gc_batch_bytes(batch, GC_RSA_LABEL, 0);
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_PAD_MODE,
                                         OSSL_PKEY_RSA_PAD_MODE_OAEP, 0),
        OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST, hash, 0),
        OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST, hash, 0),
        OSSL_PARAM_construct_octet_string(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, label.data,
                                          label.size),
        OSSL_PARAM_END,
    };
    if (batch->operation == &gc_operation_rsa_encrypt)
        return EVP_PKEY_encrypt_init_ex(context, parameters) == 1;
    return EVP_PKEY_decrypt_init_ex(context, parameters) == 1;
}

static bool decrypt(EVP_PKEY_CTX *context, const struct gc_batch *batch, size_t item)
{
    struct gc_bytes number = gc_batch_bytes(batch, GC_RSA_NUMBER, item);
    uint8_t message[MOST_SIZE];
    size_t size = sizeof message;
    bool passed = number.size == (size_t)EVP_PKEY_get_size(batch->key) &&
                  EVP_PKEY_decrypt(context, message, &size, number.data, number.size) == 1 &&
                  size <= gc_batch_bytes(batch, GC_RSA_MESSAGE, item).size;

    if (passed)
        gc_rsa_deliver(batch, item, message, size);
    gc_wipe(message, sizeof message);
    ERR_clear_error();
    return passed;
}

static gc_status run_oaep(const struct gc_slice *slice, enum gc_simd level)
{
    const struct gc_batch *batch = slice->batch;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, batch->key, NULL);
    bool ok = context && start_oaep(context, batch);

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        if (batch->operation == &gc_operation_rsa_decrypt) {
            gc_slice_finish(slice, i, decrypt(context, batch, gc_slice_item(slice, i)));
            continue;
        }
        struct gc_bytes message = gc_slice_bytes(slice, GC_RSA_MESSAGE, i);
        struct gc_bytes number = gc_slice_bytes(slice, GC_RSA_NUMBER, i);
        ok = EVP_PKEY_encrypt(context, number.data, &number.size, message.data, message.size) == 1;
        gc_slice_finish(slice, i, ok);
    }
    EVP_PKEY_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("RSA failed");
}

static gc_status run_pkcs1(const struct gc_slice *slice, enum gc_simd level)
{
    const struct gc_batch *batch = slice->batch;
    bool signing = batch->operation == &gc_operation_rsa_sign;
    EVP_MD *hash = EVP_MD_fetch(NULL, gc_rsa_hash_names[batch->parameters[0]], NULL);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, batch->key, NULL);
    bool ok = hash && context &&
              (signing ? EVP_PKEY_sign_init : EVP_PKEY_verify_init)(context) == 1 &&
              EVP_PKEY_CTX_set_signature_md(context, hash) == 1;

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        struct gc_bytes message = gc_slice_bytes(slice, GC_RSA_MESSAGE, i);
        struct gc_bytes number = gc_slice_bytes(slice, GC_RSA_NUMBER, i);
        uint8_t digest[EVP_MAX_MD_SIZE];
        unsigned size;

        ok = EVP_Digest(message.data, message.size, digest, &size, hash, NULL) &&
             (!signing || EVP_PKEY_sign(context, number.data, &number.size, digest, size) == 1);
        if (ok &&
            (signing || EVP_PKEY_verify(context, number.data, number.size, digest, size) == 1))
            gc_slice_finish(slice, i, true);
        else if (ok)
            ERR_clear_error();
    }
    EVP_PKEY_CTX_free(context);
    EVP_MD_free(hash);
    return ok ? GC_OK : gc_fail_libcrypto("RSA failed");
}

static double cost(const struct gc_batch *batch, size_t item)
{
    (void)item;
    return gc_rsa_key_cost(batch->key, gc_rsa_is_private(batch->operation));
}

#define SCHEME(scheme, on_cpu) \
    .name = (scheme), .check = check, .run = (on_cpu), .cost = cost, .delegate = gc_rsa_delegate

const struct gc_operation gc_operation_rsa_encrypt = {
    SCHEME("rsa-encrypt", run_oaep),
    .columns = {{.name = "message"}, {"ciphertext", .output = true}, {.name = "label"}},
};

const struct gc_operation gc_operation_rsa_decrypt = {
    SCHEME("rsa-decrypt", run_oaep),
    .columns = {{"message", .output = true, .length_column = GC_RSA_LENGTH},
                {.name = "ciphertext"},
                {.name = "label"},
                {"length", sizeof(uint32_t), .output = true}},
};

const struct gc_operation gc_operation_rsa_sign = {
    SCHEME("rsa-sign", run_pkcs1),
    .columns = {{.name = "message"}, {"signature", .output = true}},
};

const struct gc_operation gc_operation_rsa_verify = {
    SCHEME("rsa-verify", run_pkcs1),
    .columns = {{.name = "message"}, {.name = "signature"}},
};
