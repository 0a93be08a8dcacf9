#include "kernels/operations/records.h"

#include "kernels/library/batch.h"

static gpucrypt_status run(const gpucrypt_batch *batch, struct gc_public_call *call,
                           const char *aead, enum gc_direction direction)
{
    gc_status status = aead ? GC_OK : gc_fail_null();

    for (int c = 0; c <= GC_RECORD_TAG; c++)
        if (!call->columns[c] && c != GC_RECORD_ASSOCIATED)
            status = gc_fail_null();
    if (status == GC_OK && !(call->operation = gc_records_operation(aead, direction)))
        status = gc_fail(GC_ERR_ARGUMENT,
                         "the AEAD must be chacha20-poly1305, aes-128-gcm or aes-256-gcm");
    return gc_public_status(status == GC_OK ? gc_public_run_batch(batch, call)
                                            : gc_public_refuse_batch(batch, status));
}

static bool is_shared(const gpucrypt_column *column)
{
    return column && column->flags & GPUCRYPT_COLUMN_SHARED;
}

gpucrypt_status gpucrypt_batch_seal(const gpucrypt_batch *batch, const char *aead,
                                    const gpucrypt_column *ciphertexts,
                                    const gpucrypt_column *nonces, const gpucrypt_column *tags,
                                    const gpucrypt_column *keys, const gpucrypt_column *plaintexts,
                                    const gpucrypt_column *associated, unsigned flags)
{
    struct gc_public_call call = {
        .columns = {[GC_MESSAGE_KEY] = keys,
                    [GC_MESSAGE_IV] = nonces,
                    [GC_MESSAGE_INPUT] = plaintexts,
                    [GC_MESSAGE_OUTPUT] = ciphertexts,
                    [GC_RECORD_ASSOCIATED] = associated,
                    [GC_RECORD_TAG] = tags},
        .random[GC_MESSAGE_IV] = !(flags & GPUCRYPT_OWN_NONCES),
    };
    gc_status status = GC_OK;

    if (flags & ~GPUCRYPT_OWN_NONCES)
        status = gc_fail(GC_ERR_ARGUMENT, "unknown flags");
    else if (batch && batch->count > 1 && is_shared(keys) && is_shared(nonces))
        status = gc_fail(GC_ERR_ARGUMENT, "records under one key cannot share a nonce");
    return status == GC_OK ? run(batch, &call, aead, GC_ENCRYPT)
                           : gc_public_status(gc_public_refuse_batch(batch, status));
}

gpucrypt_status gpucrypt_batch_open(const gpucrypt_batch *batch, const char *aead,
                                    const gpucrypt_column *plaintexts, const gpucrypt_column *keys,
                                    const gpucrypt_column *ciphertexts,
                                    const gpucrypt_column *nonces, const gpucrypt_column *tags,
                                    const gpucrypt_column *associated)
{
    struct gc_public_call call = {
        .columns = {[GC_MESSAGE_KEY] = keys,
                    [GC_MESSAGE_IV] = nonces,
                    [GC_MESSAGE_INPUT] = ciphertexts,
                    [GC_MESSAGE_OUTPUT] = plaintexts,
                    [GC_RECORD_ASSOCIATED] = associated,
                    [GC_RECORD_TAG] = tags},
    };
    return run(batch, &call, aead, GC_DECRYPT);
}
