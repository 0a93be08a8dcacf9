/* Compiled once for each cipher that the CPU runs itself: its rounds over a run of blocks. */
#include <string.h>

#include "kernels/ciphers/tables.h"
#include "kernels/cpu/simd.h"

#include GC_CIPHER_SOURCE

enum { BLOCK_SIZE = 4 * GC_BLOCK_WORDS, BATCH_SIZE = BLOCK_SIZE * GC_BATCH };

GC_DEVICE void run(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                   size_t count, bool inverse)
{
    for (size_t at = 0, size = count * BLOCK_SIZE; at < size; at += BATCH_SIZE) {
        size_t part = size - at < BATCH_SIZE ? size - at : BATCH_SIZE;
        gc_word words[GC_BLOCK_WORDS * GC_BATCH] = {0};
        memcpy(words, in + at, part);
        if (inverse)
            cipher_decrypt(words, schedule->keys, schedule);
        else
            cipher_encrypt(words, schedule->keys, schedule);
        memcpy(out + at, words, part);
    }
}

static void encrypt(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                    size_t count)
{
    run(schedule, out, in, count, false);
}

static void decrypt(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                    size_t count)
{
    run(schedule, out, in, count, true);
}

const struct gc_cpu_cipher GC_PASTE(gc_scalar_, GC_FILE) = {encrypt, decrypt};
