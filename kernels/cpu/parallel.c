/* Compiled for each block size and vector width: the shared modes, around a cipher's functions. */
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/cpu/run.h"
#include "kernels/modes/block.h"
#include "pinned/secret.h"

enum { BUNDLE = 8192 / sizeof(gc_block) }; /* stays in the first-level cache between passes */

/* Between carries, counters differ only in their last byte, and vector additions make them. */
static void feed_counters(gc_block *restrict bundle, gc_block iv, size_t first, size_t count)
{
    for (size_t i = 0; i < count;) {
        gc_block start = gc_mode_feed(GC_KERNEL_COUNTER, iv, NULL, first + i);
        for (size_t end = gc_min(count, i + 256 - (start.piece[GC_BLOCK_PIECES - 1] >> 56));
             i < end; i++) {
            for (int p = 0; p < GC_BLOCK_PIECES; p++)
                bundle[i].piece[p] = start.piece[p];
            start.piece[GC_BLOCK_PIECES - 1] += (gc_u64)1 << 56;
        }
    }
}

/* Only the first block can need the IV, so with it apart the compiler can use vectors. */
GC_DEVICE void finish_bundle(gc_block *restrict out, const gc_block *restrict bundle,
                             enum gc_kernel kernel, gc_block iv, const gc_block *restrict in,
                             size_t first, size_t count)
{
    bool looks_back = kernel == GC_KERNEL_CBC_DECRYPT;
    if (looks_back)
        out[first] = gc_mode_finish(kernel, bundle[0], iv, in, first);
    for (size_t i = looks_back; i < count; i++) {
        gc_block block = gc_mode_finish(kernel, bundle[i], iv, in + first, i);
        for (int p = 0; p < GC_BLOCK_PIECES; p++)
            out[first + i].piece[p] = block.piece[p];
    }
}

GC_DEVICE void run_blocks(enum gc_kernel kernel, const struct gc_job *job,
                          gc_blocks_function *cipher, gc_block *bundle)
{
    const struct gc_schedule *schedule = gc_key_schedule(job->key);
    const gc_block *in = (const gc_block *)job->in;
    gc_block *out = (gc_block *)job->out, iv = gc_block_iv(gc_job_launch(job));
    size_t total = job->in_size / sizeof *in;

    for (size_t first = 0; in && first < total; first += BUNDLE) {
        size_t count = gc_min(total - first, BUNDLE);
        if (kernel == GC_KERNEL_COUNTER)
            feed_counters(bundle, iv, first, count);
        else
            for (size_t i = 0; i < count; i++)
                bundle[i] = gc_mode_feed(kernel, iv, in, first + i);
        for (size_t i = 0; i < count; i += 64 / sizeof *in)
            __builtin_prefetch(in + first + i);
        cipher(schedule, (uint8_t *)bundle, (const uint8_t *)bundle, count);
        finish_bundle(out, bundle, kernel, iv, in, first, count);
    }
}

static void run_whole(const struct gc_job *job, const struct gc_cpu_cipher *functions)
{
    enum gc_kernel kernel = job->key->kernel;
    gc_blocks_function *cipher =
        gc_mode_is_inverse(kernel) ? functions->decrypt : functions->encrypt;
    _Alignas(64) gc_block bundle[BUNDLE];

    if (kernel == GC_KERNEL_COUNTER) /* a constant kernel gives each mode a loop of its own */
        run_blocks(GC_KERNEL_COUNTER, job, cipher, bundle);
    else if (kernel == GC_KERNEL_CBC_DECRYPT)
        run_blocks(GC_KERNEL_CBC_DECRYPT, job, cipher, bundle);
    else if (kernel == GC_KERNEL_CFB_DECRYPT)
        run_blocks(GC_KERNEL_CFB_DECRYPT, job, cipher, bundle);
    else
        cipher(gc_key_schedule(job->key), job->out, job->in, job->in_size / sizeof *bundle);
    gc_wipe(bundle, gc_min(job->in_size, sizeof bundle));
}

gc_parallel_function GC_NAME;

void GC_NAME(struct gc_job *job, const struct gc_cpu_cipher *cipher)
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
