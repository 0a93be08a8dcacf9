#include "kernels/gpu/result.h"

#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/job/key_state.h"

static size_t chunks_in(const struct gc_job *job)
{
    return gc_units(job->in_size, job->key->framing.in_unit);
}

size_t gc_result_size(const struct gc_job *job)
{
    if (job->key->kernel == GC_KERNEL_OPEN)
        return chunks_in(job) * (GC_SEALED_CHUNK_SIZE + sizeof(uint32_t));
    return gc_key_output_size(job->key, job->in_size);
}

size_t gc_result_room(const struct gc_job *job)
{
    return gc_round_up(gc_max(job->in_size, gc_result_size(job)), job->key->cipher->block_size);
}

gc_status gc_result_deliver(struct gc_job *job, const uint8_t *result)
{
    size_t size = gc_key_output_size(job->key, job->in_size);
    bool rejected = false;

    if (job->key->kernel == GC_KERNEL_OPEN) {
        const uint8_t *verdicts = result + chunks_in(job) * GC_SEALED_CHUNK_SIZE;
        for (size_t chunk = 0; chunk < chunks_in(job) && !rejected; chunk++) {
            rejected = gc_load_le32(verdicts + chunk * sizeof(uint32_t)) != 0;
            if (rejected)
                size = chunk * GC_SEALED_CHUNK_SIZE;
        }
    }
    if (result != job->out)
        memcpy(job->out, result, size);
    job->out_size = size;
    return rejected ? gc_job_reject(job) : GC_OK;
}
