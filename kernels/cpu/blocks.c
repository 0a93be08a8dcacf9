/*
 * A cipher's rounds over a run of blocks. Compiled for each cipher that the CPU runs itself: as
 * scalar code, and with a block in each lane for each GC_VECTOR_SIZE.
 */
#ifdef GC_VECTOR_SIZE
#define GC_LANES (GC_VECTOR_SIZE / 4)
#include "kernels/cpu/vectors.h"
#endif

#include "kernels/ciphers/tables.h"
#include "kernels/cpu/bundles.h"

#include GC_CIPHER_SOURCE

enum {
    BLOCK_SIZE = 4 * GC_BLOCK_WORDS,
    WORDS = GC_BLOCK_WORDS * GC_BUNDLE,
    BUNDLE_SIZE = WORDS * sizeof(gc_word)
};

#ifdef GC_LANES

GC_DEVICE void load_block(gc_word *block, const uint8_t *in)
{
    gc_load_words(block, in, GC_BLOCK_WORDS);
}

GC_DEVICE void store_block(uint8_t *out, gc_word *block)
{
    gc_store_words(out, block, GC_BLOCK_WORDS);
}

#else

GC_DEVICE void load_block(gc_word *block, const uint8_t *in)
{
    GC_UNROLL
    for (int i = 0; i < GC_BLOCK_WORDS; i++)
        memcpy(&block[i], in + 4 * i, 4);
}

GC_DEVICE void store_block(uint8_t *out, const gc_word *block)
{
    GC_UNROLL
    for (int i = 0; i < GC_BLOCK_WORDS; i++)
        memcpy(out + 4 * i, &block[i], 4);
}

#endif

GC_DEVICE void transform(gc_tables schedule, uint8_t *out, const uint8_t *in, bool inverse)
{
    gc_word words[WORDS];
    GC_UNROLL
    for (int i = 0; i < WORDS; i += GC_BLOCK_WORDS)
        load_block(words + i, in + i * sizeof *words);
    if (inverse)
        cipher_decrypt(words, schedule->keys, schedule);
    else
        cipher_encrypt(words, schedule->keys, schedule);
    GC_UNROLL
    for (int i = 0; i < WORDS; i += GC_BLOCK_WORDS)
        store_block(out + i * sizeof *words, words + i);
}

GC_BUNDLE_FUNCTION encrypt_bundle(const void *schedule, uint8_t *out, const uint8_t *in)
{
    transform(schedule, out, in, false);
}

GC_BUNDLE_FUNCTION decrypt_bundle(const void *schedule, uint8_t *out, const uint8_t *in)
{
    transform(schedule, out, in, true);
}

static void encrypt(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                    size_t count)
{
    uint8_t spare[BUNDLE_SIZE];
    gc_run_bundles(encrypt_bundle, schedule, spare, sizeof spare, out, in, count * BLOCK_SIZE);
}

static void decrypt(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                    size_t count)
{
    uint8_t spare[BUNDLE_SIZE];
    gc_run_bundles(decrypt_bundle, schedule, spare, sizeof spare, out, in, count * BLOCK_SIZE);
}

const struct gc_cpu_cipher GC_CPU_CIPHER = {encrypt, decrypt};
