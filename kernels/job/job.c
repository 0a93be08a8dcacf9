#include <inttypes.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/job/key_state.h"

struct gc_job gc_job_slice(const struct gc_job *job, size_t at, size_t size)
{
    const struct gc_framing *framing = &job->key->framing;
    struct gc_job slice = *job;

    slice.offset += at;
    slice.in += at;
    slice.in_size = gc_min(size, job->in_size - at);
    slice.out += at / framing->in_unit * framing->out_unit;
    slice.out_size = 0;
    slice.last = job->last && at + slice.in_size == job->in_size;
    if (at > 0 && framing->feeds_back)
        memcpy(slice.previous, slice.in - framing->in_unit, framing->in_unit);
    return slice;
}

static void add_big_endian(uint8_t *number, size_t size, uint64_t addend)
{
    for (size_t i = size; i-- > 0; addend >>= 8) {
        addend += number[i];
        number[i] = (uint8_t)addend;
    }
}

void gc_job_iv(const struct gc_job *job, uint8_t iv[GC_MAX_IV_SIZE])
{
    const struct gc_key *key = job->key;
    uint64_t units = job->offset / key->framing.in_unit, counter;

    memcpy(iv, key->framing.feeds_back && units > 0 ? job->previous : key->iv, GC_MAX_IV_SIZE);
    if (key->cipher->mode == GC_MODE_CTR) {
        add_big_endian(iv, key->cipher->iv_size, units);
    } else if (key->cipher->mode == GC_MODE_CHACHA) {
        memcpy(&counter, iv, sizeof counter);
        counter += units;
        memcpy(iv, &counter, sizeof counter);
    }
}

struct gc_launch gc_job_launch(const struct gc_job *job)
{
    struct gc_launch launch = {.size = job->in_size};
    gc_job_iv(job, (uint8_t *)launch.iv);
    return launch;
}

uint64_t gc_job_chunk_count(const struct gc_job *job)
{
    if (job->last && job->key->direction == GC_ENCRYPT)
        return gc_aead_chunk_count(job->key->cipher->aead, job->in_size);
    return gc_units(job->in_size, job->key->framing.in_unit);
}

struct gc_chunk_launch gc_job_chunk_launch(const struct gc_job *job)
{
    struct gc_chunk_launch launch = {
        .first = job->offset / job->key->framing.in_unit,
        .count = gc_job_chunk_count(job),
        .size = job->in_size,
        .chunking = job->key->cipher->aead->chunking,
        .last = job->last,
    };
    memcpy(launch.base_nonce, job->key->iv, sizeof launch.base_nonce);
    return launch;
}

size_t gc_job_output_size(const struct gc_job *job)
{
    const struct gc_framing *framing = &job->key->framing;
    if (job->last)
        return gc_key_output_size(job->key, job->in_size);
    return job->in_size / framing->in_unit * framing->out_unit;
}

gc_status gc_job_reject(const struct gc_job *job)
{
    const struct gc_framing *framing = &job->key->framing;
    uint64_t chunk = job->offset / framing->in_unit + job->out_size / framing->out_unit;
    return gc_fail(GC_ERR_AUTH,
                   "chunk %" PRIu64 " (plaintext byte %" PRIu64 ") failed authentication", chunk,
                   chunk * framing->out_unit);
}
