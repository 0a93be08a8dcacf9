/* Camellia (RFC 3713) on byte slices: state[i] is byte i of GC_VECTOR_SIZE blocks. */
#include "kernels/ciphers/tables.h"
#include "kernels/cpu/bundles.h"
#include "kernels/cpu/camellia_sbox.h"

#include "kernels/ciphers/camellia.h"

/* Groups of blocks take turns, so that one runs while others wait. GFNI's short rounds need 4. */
enum { GROUPS = GC_VECTOR_SIZE == 64 ? 4 : 2, GROUP_SIZE = 16 * GC_VECTOR_SIZE };

/* Each byte of the keys four times over, since loading a word into every lane takes no shuffle. */
struct spread_keys {
    gc_u32 bytes[4 * CAMELLIA_ROUNDS];
    gc_u32 rounds;
};

/* Byte i of a run of big-endian words. */
GC_DEVICE gc_bytes key_byte(const gc_u32 *key, int i)
{
    return (gc_bytes)((gc_vector){0} + key[i ^ 3]);
}

GC_DEVICE void feistel_round(gc_bytes to[8], const gc_bytes from[8], const gc_u32 *key,
                             bool from_right)
{
    gc_bytes t[8];

    /* With too few registers for the state, GCC would keep copies of it and of the keys instead. */
    __asm__ volatile("" : "+r"(to), "+r"(from), "+r"(key));
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        t[i] = from[i] ^ key_byte(key, i);
    substitute(t, from_right);

    /* P in four steps, each of which adds one rotated word to the other. They end up swapped. */
    static const int turns[4] = {1, 2, 3, 3};
    GC_UNROLL
    for (int step = 0; step < 4; step++) {
        int word = step % 2 * 4;
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            t[word + i] ^= t[(word ^ 4) + (i + turns[step]) % 4];
    }
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        to[i] ^= t[i ^ 4];
}

/* The two steps of FL. Its inverse takes them in the other order. */
GC_DEVICE void fl_and(gc_bytes half[8], const gc_u32 *key)
{
    gc_bytes t[4];
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        t[i] = half[i] & key_byte(key, i);
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        half[4 + i] ^= (t[i] + t[i]) | t[(i + 1) % 4] >> 7;
}

GC_DEVICE void fl_or(gc_bytes half[8], const gc_u32 *key)
{
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        half[i] ^= half[4 + i] | key_byte(key, 4 + i);
}

GC_DEVICE void fl_layer(gc_bytes state[16], const gc_u32 *key)
{
    fl_and(state, key);
    fl_or(state, key);
    fl_or(state + 8, key + 8);
    fl_and(state + 8, key + 8);
}

GC_DEVICE void transpose(gc_bytes x[16])
{
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        gc_zip_bytes(x, 16);
}

GC_DEVICE void load(gc_bytes state[16], const uint8_t *in, const gc_u32 *key)
{
    gc_bytes x[16];
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        x[i] = (gc_bytes)gc_load_vector(in, i);
    transpose(x);
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        state[i] = (i < 8 ? x[i] : reorder_right_half(x[i], false)) ^ key_byte(key, i);
}

GC_DEVICE void store(uint8_t *out, const gc_bytes state[16], const gc_u32 *key)
{
    gc_bytes x[16];
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        x[i] = (i < 8 ? reorder_right_half(state[i ^ 8], true) : state[i ^ 8]) ^ key_byte(key, i);
    transpose(x);
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        gc_store_vector(out, i, (gc_vector)x[i]);
}

GC_BUNDLE_FUNCTION transform_bundle(const void *context, uint8_t *out, const uint8_t *in)
{
    const struct spread_keys *keys = context;
    const gc_u32 *key = keys->bytes;
    gc_bytes state[GROUPS][16];

    GC_ROLLED
    for (int group = 0; group < GROUPS; group++)
        load(state[group], in + group * GROUP_SIZE, key);
    GC_ROLLED
    for (gc_u32 round = 0; round < keys->rounds; round += 2) {
        key += 16;
        if (round > 0 && round % 6 == 0) {
            GC_ROLLED
            for (int group = 0; group < GROUPS; group++)
                fl_layer(state[group], key);
            key += 16;
        }
        GC_ROLLED
        for (int group = 0; group < GROUPS; group++)
            feistel_round(state[group] + 8, state[group], key, false);
        GC_ROLLED
        for (int group = 0; group < GROUPS; group++)
            feistel_round(state[group], state[group] + 8, key + 8, true);
    }
    GC_ROLLED
    for (int group = 0; group < GROUPS; group++)
        store(out + group * GROUP_SIZE, state[group], keys->bytes + 4 * CAMELLIA_LAST_KEY);
}

static void transform(const struct gc_schedule *schedule, uint8_t *out, const uint8_t *in,
                      size_t count)
{
    const uint8_t *bytes = (const uint8_t *)schedule->keys;
    struct spread_keys keys;
    uint8_t spare[GROUPS * GROUP_SIZE];

    for (int i = 0; i < 4 * CAMELLIA_ROUNDS; i++)
        keys.bytes[i] = bytes[i] * 0x01010101u;
    keys.rounds = schedule->keys[CAMELLIA_ROUNDS];
    gc_run_bundles(transform_bundle, &keys, spare, sizeof spare, out, in, 16 * count);
    gc_wipe(&keys, sizeof keys);
}

const struct gc_cpu_cipher GC_CPU_CIPHER = {transform, transform};
