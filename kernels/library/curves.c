#include "kernels/library/batch.h"
#include "kernels/pubkey/curve_columns.h"

gpucrypt_status gpucrypt_batch_x25519(const gpucrypt_batch *batch, const gpucrypt_column *products,
                                      const gpucrypt_column *private_keys,
                                      const gpucrypt_column *public_keys, unsigned flags)
{
    static const uint8_t nine[GC_CURVE_SIZE] = {9};
    static const gpucrypt_column base = {nine, sizeof nine, .flags = GPUCRYPT_COLUMN_SHARED};
    struct gc_public_call call = {&gc_operation_x25519,
                                  .columns = {[GC_X25519_SCALAR] = private_keys,
                                              [GC_X25519_POINT] = public_keys ? public_keys : &base,
                                              [GC_X25519_PRODUCT] = products}};
    return gc_public_run_with_keys(batch, call, products && private_keys, flags);
}

gpucrypt_status gpucrypt_batch_ed25519_keygen(const gpucrypt_batch *batch,
                                              const gpucrypt_column *pairs,
                                              const gpucrypt_column *public_keys,
                                              const gpucrypt_column *seeds, unsigned flags)
{
    struct gc_public_call call = {
        &gc_operation_ed25519_keygen,
        .columns = {
            [GC_KEYGEN_SEED] = seeds, [GC_KEYGEN_PUBLIC] = public_keys, [GC_KEYGEN_PAIR] = pairs}};
    return gc_public_run_with_keys(batch, call, public_keys && seeds, flags);
}

static gpucrypt_status run_signatures(const gpucrypt_batch *batch,
                                      const struct gc_operation *operation,
                                      const gpucrypt_column *keys, const gpucrypt_column *messages,
                                      const gpucrypt_column *signatures, unsigned flags)
{
    struct gc_public_call call = {operation, .columns = {[GC_ED25519_KEY] = keys,
                                                         [GC_ED25519_MESSAGE] = messages,
                                                         [GC_ED25519_SIGNATURE] = signatures}};
    return gc_public_run_with_keys(batch, call, keys && messages && signatures, flags);
}

gpucrypt_status gpucrypt_batch_ed25519_sign(const gpucrypt_batch *batch,
                                            const gpucrypt_column *signatures,
                                            const gpucrypt_column *pairs,
                                            const gpucrypt_column *messages, unsigned flags)
{
    return run_signatures(batch, &gc_operation_ed25519_sign, pairs, messages, signatures, flags);
}

gpucrypt_status gpucrypt_batch_ed25519_verify(const gpucrypt_batch *batch,
                                              const gpucrypt_column *public_keys,
                                              const gpucrypt_column *messages,
                                              const gpucrypt_column *signatures)
{
    return run_signatures(batch, &gc_operation_ed25519_verify, public_keys, messages, signatures,
                          0);
}

static gpucrypt_status run_addition(const gpucrypt_batch *batch,
                                    const struct gc_operation *operation,
                                    const gpucrypt_column *children, const gpucrypt_column *parents,
                                    const gpucrypt_column *scalars, unsigned flags)
{
    struct gc_public_call call = {
        operation,
        .columns = {
            [GC_ADD_PARENT] = parents, [GC_ADD_SCALAR] = scalars, [GC_ADD_CHILD] = children}};
    return gc_public_run_with_keys(batch, call, children && parents && scalars, flags);
}

gpucrypt_status gpucrypt_batch_ed25519_add_pair(const gpucrypt_batch *batch,
                                                const gpucrypt_column *children,
                                                const gpucrypt_column *pairs,
                                                const gpucrypt_column *scalars, unsigned flags)
{
    return run_addition(batch, &gc_operation_ed25519_add_pair, children, pairs, scalars, flags);
}

gpucrypt_status gpucrypt_batch_ed25519_add_public(const gpucrypt_batch *batch,
                                                  const gpucrypt_column *children,
                                                  const gpucrypt_column *public_keys,
                                                  const gpucrypt_column *scalars)
{
    return run_addition(batch, &gc_operation_ed25519_add_public, children, public_keys, scalars, 0);
}
