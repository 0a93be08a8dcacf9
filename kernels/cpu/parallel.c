/* Compiled once for each block size: the shared modes, around a cipher that takes many blocks. */
#include <string.h>

#include "kernels/cpu/run.h"
#include "kernels/modes/block.h"
#include "kernels/numbers.h"
#include "pinned/secret.h"

enum { BATCH = 8192 / sizeof(gc_block) }; /* stays in the first-level cache between passes */

GC_DEVICE void feed_batch(gc_block *batch, enum gc_kernel kernel, gc_block iv, const gc_block *in,
                          size_t first, size_t count)
{
    gc_block start = gc_mode_feed(kernel, iv, in, first);
    gc_u64 low = gc_byte_swap64(start.piece[GC_BLOCK_PIECES - 1]);

    if (kernel == GC_KERNEL_COUNTER && low + count > low) { /* a counter that will not carry */
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            start.piece[GC_BLOCK_PIECES - 1] = gc_byte_swap64(low + i);
            batch[i] = start;
        }
    } else {
        for (size_t i = 0; i < count; i++)
            batch[i] = gc_mode_feed(kernel, iv, in, first + i);
    }
}

GC_DEVICE void run_blocks(enum gc_kernel kernel, const struct gc_job *job,
                          gc_blocks_function *cipher, gc_block *batch)
{
    const struct gc_schedule *schedule = gc_key_schedule(job->key);
    const gc_block *in = (const gc_block *)job->in;
    gc_block *out = (gc_block *)job->out, iv = gc_block_iv(gc_job_launch(job));
    size_t total = job->in_size / sizeof *in;

    for (size_t first = 0; in && first < total; first += BATCH) {
        size_t count = gc_min(total - first, BATCH);
        feed_batch(batch, kernel, iv, in, first, count);
        for (size_t i = 0; i < count; i += 64 / sizeof *in)
            __builtin_prefetch(in + first + i);
        cipher(schedule, (uint8_t *)batch, (const uint8_t *)batch, count);
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            out[first + i] = gc_mode_finish(kernel, batch[i], iv, in, first + i);
    }
}

static void run_whole(const struct gc_job *job, const struct gc_cpu_cipher *functions)
{
    enum gc_kernel kernel = job->key->kernel;
    gc_blocks_function *cipher =
        gc_mode_is_inverse(kernel) ? functions->decrypt : functions->encrypt;
    _Alignas(64) gc_block batch[BATCH];

    if (kernel == GC_KERNEL_COUNTER) /* a constant kernel gives each mode a loop of its own */
        run_blocks(GC_KERNEL_COUNTER, job, cipher, batch);
    else if (kernel == GC_KERNEL_CBC_DECRYPT)
        run_blocks(GC_KERNEL_CBC_DECRYPT, job, cipher, batch);
    else if (kernel == GC_KERNEL_CFB_DECRYPT)
        run_blocks(GC_KERNEL_CFB_DECRYPT, job, cipher, batch);
    else
        cipher(gc_key_schedule(job->key), job->out, job->in, job->in_size / sizeof *batch);
    gc_wipe(batch, gc_min(job->in_size, sizeof batch));
}

void GC_PASTE(gc_cpu_run_parallel_, GC_BLOCK_WORDS)(struct gc_job *job,
                                                    const struct gc_cpu_cipher *cipher)
{
    size_t whole = gc_round_down(job->in_size, sizeof(gc_block));
    run_whole(job, cipher);

    if (whole < job->in_size) {
        uint8_t padded[2][sizeof(gc_block)] = {{0}};
        struct gc_job tail = gc_job_slice(job, whole, sizeof(gc_block));
        memcpy(padded[0], tail.in, tail.in_size);
        tail.in = padded[0];
        tail.in_size = sizeof(gc_block);
        tail.out = padded[1];
        run_whole(&tail, cipher);
        memcpy(job->out + whole, padded[1], job->in_size - whole);
        gc_wipe(padded, sizeof padded);
    }
    job->out_size = job->in_size;
}
