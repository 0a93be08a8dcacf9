/*
 * Twofish on GC_VECTOR_SIZE blocks. They are held as four groups of word vectors, which suit the
 * sums and rotations, and are cut into byte slices for the function g.
 */
#include "kernels/ciphers/tables.h"
#include "kernels/cpu/bundles.h"

#include "kernels/ciphers/twofish.h"
#include "kernels/cpu/twofish_sbox.h"

enum { GROUPS = 4, GROUP_SIZE = 4 * GC_VECTOR_SIZE };

struct context {
    struct sboxes boxes;
    gc_keys keys;
};

/* g of one word of every block, once that is rotated left by `turn` bytes. */
GC_DEVICE void g(gc_vector result[GROUPS], gc_vector state[GROUPS][4], int word, int turn,
                 const struct sboxes *boxes)
{
    const gc_bytes by_byte = GC_ROWS(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    gc_vector slices[4];
    gc_bytes x[4];
    struct products y[4];

    GC_UNROLL
    for (int group = 0; group < GROUPS; group++)
        slices[group] = (gc_vector)gc_pick((gc_bytes)state[group][word], by_byte);
    gc_zip_words(slices, 4);
    gc_zip_words(slices, 4);
    GC_UNROLL
    for (int column = 0; column < 4; column++)
        x[column] = (gc_bytes)slices[(column - turn) & 3];
    substitute(y, boxes, x);

    gc_bytes z[4] = {
        y[0].by_01 ^ y[1].by_ef ^ y[2].by_5b ^ y[3].by_5b,
        y[0].by_5b ^ y[1].by_ef ^ y[2].by_ef ^ y[3].by_01,
        y[0].by_ef ^ y[1].by_5b ^ y[2].by_01 ^ y[3].by_ef,
        y[0].by_ef ^ y[1].by_01 ^ y[2].by_ef ^ y[3].by_5b,
    };
    gc_zip_bytes(z, 4);
    gc_zip_bytes(z, 4);
    GC_UNROLL
    for (int group = 0; group < GROUPS; group++)
        result[group] = (gc_vector)z[group];
}

GC_DEVICE gc_vector turn_left(gc_vector x, int bits)
{
    return x << bits | x >> (32 - bits);
}

/* Words 0 and 1 change words 2 and 3, and then the pairs change places. */
GC_DEVICE void feistel_round(gc_vector state[GROUPS][4], gc_keys key, const struct sboxes *boxes,
                             bool inverse)
{
    gc_vector t0[GROUPS], t1[GROUPS];

    g(t0, state, 0, 0, boxes);
    g(t1, state, 1, 1, boxes);
    GC_UNROLL
    for (int group = 0; group < GROUPS; group++) {
        gc_vector *x = state[group], sum = t0[group] + t1[group];
        gc_vector f0 = sum + key[0], f1 = sum + t1[group] + key[1];
        f0 = inverse ? turn_left(x[2], 1) ^ f0 : turn_left(x[2] ^ f0, 31);
        f1 = inverse ? turn_left(x[3] ^ f1, 31) : turn_left(x[3], 1) ^ f1;
        x[2] = x[0];
        x[3] = x[1];
        x[0] = f0;
        x[1] = f1;
    }
}

GC_DEVICE void transform_bundle(const struct context *context, uint8_t *out, const uint8_t *in,
                                bool inverse)
{
    gc_keys keys = context->keys, first = keys + (inverse ? 4 : 0), last = keys + (inverse ? 0 : 4);
    gc_vector state[GROUPS][4];

    GC_UNROLL
    for (int group = 0; group < GROUPS; group++) {
        gc_load_words(state[group], in + group * GROUP_SIZE, 4);
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            state[group][i] ^= first[i];
    }
    GC_ROLLED
    for (int round = 0; round < 16; round++)
        feistel_round(state, keys + 8 + 2 * (inverse ? 15 - round : round), &context->boxes,
                      inverse);
    GC_UNROLL
    for (int group = 0; group < GROUPS; group++) {
        gc_vector x[4];
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            x[i] = state[group][i ^ 2] ^ last[i];
        gc_store_words(out + group * GROUP_SIZE, x, 4);
    }
}

GC_BUNDLE_FUNCTION encrypt_bundle(const void *context, uint8_t *out, const uint8_t *in)
{
    transform_bundle(context, out, in, false);
}

GC_BUNDLE_FUNCTION decrypt_bundle(const void *context, uint8_t *out, const uint8_t *in)
{
    transform_bundle(context, out, in, true);
}

static void run(gc_bundle_function *bundle, const struct gc_schedule *schedule, uint8_t *out,
                const uint8_t *in, size_t count)
{
    struct context context;
    uint8_t spare[GROUPS * GROUP_SIZE];

    make_sboxes(&context.boxes, schedule);
    context.keys = schedule->keys;
    gc_run_bundles(bundle, &context, spare, sizeof spare, out, in, 16 * count);
    gc_wipe(&context, sizeof context);
}

static void encrypt(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                    size_t count)
{
    run(encrypt_bundle, schedule, out, in, count);
}

static void decrypt(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                    size_t count)
{
    run(decrypt_bundle, schedule, out, in, count);
}

const struct gc_cpu_cipher GC_CPU_CIPHER = {encrypt, decrypt};
