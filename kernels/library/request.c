/* From a caller's arguments to a job. */
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/library/library.h"

gc_status gc_public_job(struct gc_job *job, const gpucrypt_key *key, void *out, const void *in,
                        size_t size, uint64_t offset, const void *previous)
{
    if (!key || (size > 0 && (!in || !out)))
        return gc_fail(GC_ERR_ARGUMENT, "the key or a buffer is NULL");
    gc_status status = gc_public_check_process(key->engine);
    if (status != GC_OK)
        return status;
    const struct gc_cipher *cipher = gc_key_cipher(key->inner);
    uintptr_t from = (uintptr_t)in, to = (uintptr_t)out;

    if (size > UINT64_MAX - offset || size > UINTPTR_MAX - gc_max(from, to))
        return gc_fail(GC_ERR_ARGUMENT, "the offset or size is too large");
    if (from != to && gc_max(from, to) - gc_min(from, to) < size)
        return gc_fail(GC_ERR_ARGUMENT, "the buffers overlap, but are not the same");
    if (gc_cipher_pads(cipher) && size % cipher->block_size != 0)
        return gc_fail(GC_ERR_ARGUMENT, "%s takes whole blocks of %zu bytes", cipher->name,
                       cipher->block_size);

    *job = (struct gc_job){
        .key = key->inner, .offset = offset, .last = true, .in = in, .in_size = size, .out = out};
    if (gc_key_framing(key->inner)->feeds_back && offset > 0) {
        if (!previous)
            return gc_fail(GC_ERR_ARGUMENT, "%s needs the block of ciphertext before the offset",
                           cipher->name);
        memcpy(job->previous, previous, cipher->block_size);
    }
    return GC_OK;
}

gc_status gc_public_check_offset(const struct gc_job *job)
{
    size_t unit = gc_key_framing(job->key)->in_unit;
    if (job->offset % unit != 0)
        return gc_fail(GC_ERR_ARGUMENT, "the offset must be a multiple of %zu", unit);
    return GC_OK;
}
