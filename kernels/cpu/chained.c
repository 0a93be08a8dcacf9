/* CBC and CFB encryption, and OFB (SP 800-38A): each block waits for the one before. */
#include <string.h>

#include "kernels/base/xor.h"
#include "kernels/cpu/run.h"

GC_DEVICE void run(struct gc_job *job, gc_blocks_function *encrypt, size_t block_size)
{
    const struct gc_schedule *schedule = gc_key_schedule(job->key);
    enum gc_mode mode = job->key->cipher->mode;
    uint8_t *feedback = job->key->feedback;

    for (size_t at = 0; at < job->in_size; at += block_size) {
        const uint8_t *in = job->in + at;
        uint8_t *out = job->out + at;
        if (mode == GC_MODE_CBC)
            gc_xor(feedback, feedback, in, block_size);
        encrypt(schedule, feedback, feedback, 1);

        if (job->in_size - at < block_size) {
            gc_xor(out, in, feedback, job->in_size - at);
        } else if (mode == GC_MODE_OFB) {
            gc_xor(out, in, feedback, block_size);
        } else {
            if (mode == GC_MODE_CFB)
                gc_xor(feedback, feedback, in, block_size);
            memcpy(out, feedback, block_size);
        }
    }
    job->out_size = job->in_size;
}

void gc_cpu_run_chained(struct gc_job *job, const struct gc_cpu_cipher *cipher)
{
    if (job->key->cipher->block_size == 8)
        run(job, cipher->encrypt, 8);
    else
        run(job, cipher->encrypt, 16);
}
