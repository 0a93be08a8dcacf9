#include <string.h>

#include "kernels/hash/columns.h"
#include "kernels/library/batch.h"

gpucrypt_status gpucrypt_batch_hash(const gpucrypt_batch *batch, const char *hash,
                                    const gpucrypt_column *digests, const gpucrypt_column *messages)
{
    struct gc_public_call call = {
        .columns = {[GC_HASH_MESSAGE] = messages, [GC_HASH_DIGEST] = digests}};
    gc_status status = GC_OK;

    if (!hash || !digests || !messages)
        status = gc_fail_null();
    else if (strcmp(hash, "sha256") == 0)
        call.operation = &gc_operation_sha256;
    else if (strcmp(hash, "sha512") == 0)
        call.operation = &gc_operation_sha512;
    else
        status = gc_fail(GC_ERR_ARGUMENT, "the hash must be sha256 or sha512");
    return gc_public_status(status == GC_OK ? gc_public_run_batch(batch, &call)
                                            : gc_public_refuse_batch(batch, status));
}
