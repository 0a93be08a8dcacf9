/* X25519 of many scalars and points. On the CPU it is libcrypto's. */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <string.h>

#include "kernels/job/sample.h"
#include "kernels/operations/raw_key.h"
#include "kernels/pubkey/curve_columns.h"

/* Making libcrypto's objects takes locks that all threads share, so a slice keeps what it can. */
struct exchange {
    EVP_PKEY_CTX *importer, *context;
    EVP_PKEY *peer;
    const uint8_t *scalar; /* the context's */
};

/* Stands for a scalar's public half, which deriving does not read. */
static const uint8_t any_point[GC_CURVE_SIZE] = {9};

static bool use_scalar(struct exchange *exchange, const uint8_t *scalar)
{
    if (scalar == exchange->scalar)
        return true;
    EVP_PKEY *key = gc_raw_key_import(exchange->importer, scalar, any_point);
    EVP_PKEY_CTX_free(exchange->context);
    exchange->context = key ? EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL) : NULL;
    exchange->scalar = scalar;
    EVP_PKEY_free(key);
    return exchange->context && EVP_PKEY_derive_init(exchange->context) == 1;
}

static bool use_point(struct exchange *exchange, const uint8_t *point)
{
    return EVP_PKEY_set1_encoded_public_key(exchange->peer, point, GC_CURVE_SIZE) == 1 &&
           EVP_PKEY_derive_set_peer_ex(exchange->context, exchange->peer, false) == 1;
}

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    struct exchange exchange = {.importer = gc_raw_key_importer("X25519")};
    bool ok = (exchange.peer = gc_raw_key_import(exchange.importer, NULL, any_point)) != NULL;

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        struct gc_bytes product = gc_slice_bytes(slice, GC_X25519_PRODUCT, i);
        ok = use_scalar(&exchange, gc_slice_bytes(slice, GC_X25519_SCALAR, i).data) &&
             use_point(&exchange, gc_slice_bytes(slice, GC_X25519_POINT, i).data);
        if (ok && EVP_PKEY_derive(exchange.context, product.data, &product.size) == 1)
            gc_slice_finish(slice, i, true);
        else if (ok)
            ERR_clear_error(); /* at this step libcrypto fails only for a product of zero */
    }
    EVP_PKEY_free(exchange.peer);
    EVP_PKEY_CTX_free(exchange.context);
    EVP_PKEY_CTX_free(exchange.importer);
    return ok ? GC_OK : gc_fail_libcrypto("X25519 failed");
}

static double cost(const struct gc_batch *batch, size_t item)
{
    (void)batch, (void)item;
    return 45e-6;
}

static gc_status make_sample(struct gc_sample *sample)
{
    gc_sample_column(sample, GC_X25519_SCALAR, GC_CURVE_SIZE);
    gc_sample_column(sample, GC_X25519_PRODUCT, GC_CURVE_SIZE);
    uint8_t *points = gc_sample_column(sample, GC_X25519_POINT, GC_CURVE_SIZE);

    if (points && !sample->for_speed && sample->batch.count > 1) {
        memset(points, 0xff, GC_CURVE_SIZE);              /* above the modulus */
        memset(points + GC_CURVE_SIZE, 0, GC_CURVE_SIZE); /* of low order */
    }
    return GC_OK;
}

const struct gc_operation gc_operation_x25519 = {
    .name = "x25519",
    .columns = {[GC_X25519_SCALAR] = {"private key", GC_CURVE_SIZE, .private_key = true},
                [GC_X25519_POINT] = {"public key", GC_CURVE_SIZE, .secret = true},
                [GC_X25519_PRODUCT] = {"shared secret", GC_CURVE_SIZE, .output = true,
                                       .secret = true}},
    .run = run,
    .steps = {{.module = &gc_module_x25519}},
    .cost = cost,
    .gpu_cores = 500,
    .gpu_items = 16384,
    .sample = make_sample,
    .test_items = 40,
    .speed_items = 270336,
    .rejects = true,
};
