/* Serpent (Anderson, Biham and Knudsen, 1998) in its bitslice form, with NESSIE's byte order. */

#include "kernels/ciphers/serpent_sboxes.h"

#define GC_BLOCK_WORDS 4
#define GC_BUNDLE GC_INTERLEAVE
#define GC_KEY_WORDS 132
#define GC_USES_TABLES 0
#define GC_GROUP_SIZE 512

#define SERPENT_ROUNDS 32

GC_DEVICE void serpent_substitute(gc_word x[4], int box, bool inverse)
{
    /* clang-format off */
    switch (box) {
    case 0: inverse ? serpent_inverse0(x) : serpent_sbox0(x); break;
    case 1: inverse ? serpent_inverse1(x) : serpent_sbox1(x); break;
    case 2: inverse ? serpent_inverse2(x) : serpent_sbox2(x); break;
    case 3: inverse ? serpent_inverse3(x) : serpent_sbox3(x); break;
    case 4: inverse ? serpent_inverse4(x) : serpent_sbox4(x); break;
    case 5: inverse ? serpent_inverse5(x) : serpent_sbox5(x); break;
    case 6: inverse ? serpent_inverse6(x) : serpent_sbox6(x); break;
    default: inverse ? serpent_inverse7(x) : serpent_sbox7(x); break;
    }
    /* clang-format on */
}

GC_DEVICE void serpent_mix(gc_word x[4])
{
    x[0] = gc_rotl(x[0], 13);
    x[2] = gc_rotl(x[2], 3);
    x[1] = gc_rotl(x[1] ^ x[0] ^ x[2], 1);
    x[3] = gc_rotl(x[3] ^ x[2] ^ x[0] << 3, 7);
    x[0] = gc_rotl(x[0] ^ x[1] ^ x[3], 5);
    x[2] = gc_rotl(x[2] ^ x[3] ^ x[1] << 7, 22);
}

GC_DEVICE void serpent_unmix(gc_word x[4])
{
    x[2] = gc_rotr(x[2], 22) ^ x[3] ^ x[1] << 7;
    x[0] = gc_rotr(x[0], 5) ^ x[1] ^ x[3];
    x[3] = gc_rotr(x[3], 7) ^ x[2] ^ x[0] << 3;
    x[1] = gc_rotr(x[1], 1) ^ x[0] ^ x[2];
    x[2] = gc_rotr(x[2], 3);
    x[0] = gc_rotr(x[0], 13);
}

GC_DEVICE void serpent_add_key(gc_word *x, gc_keys key)
{
    GC_UNROLL
    for (int i = 0; i < 4 * GC_BUNDLE; i++)
        x[i] ^= key[i % 4];
}

/*
 * In both directions a key comes straight after the S-box, whose last gates can often take it as a
 * third input. The outer loop stays rolled, or a GPU compiler would load every key into a register.
 */
GC_DEVICE void serpent_rounds(gc_word *x, gc_keys keys, bool inverse)
{
    serpent_add_key(x, keys);
    GC_ROLLED
    for (int first = 0; first < SERPENT_ROUNDS; first += 8) {
        GC_UNROLL
        for (int i = 0; i < 8; i++) {
            GC_UNROLL
            for (int at = 0; at < 4 * GC_BUNDLE; at += 4) {
                if (i > 0 || first > 0)
                    inverse ? serpent_unmix(x + at) : serpent_mix(x + at);
                serpent_substitute(x + at, inverse ? 7 - i : i, inverse);
            }
            serpent_add_key(x, keys + 4 * (first + i + 1));
        }
    }
}

GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    (void)tables;
    serpent_rounds(block, keys, false);
}

GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    (void)tables;
    serpent_rounds(block, keys, true);
}

#ifdef GC_KEY_SCHEDULE

#define SERPENT_GOLDEN_RATIO 0x9e3779b9

GC_TABLE unsigned char serpent_output_for_zero[2][8] = {{3, 15, 8, 0, 1, 15, 7, 1},
                                                        {13, 5, 12, 0, 5, 8, 15, 3}};

/* Adds what a circuit leaves out: its box's output for zero. */
GC_DEVICE void serpent_add_constant(gc_u32 x[4], int box, bool inverse)
{
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        x[i] ^= 0 - (gc_u32)(serpent_output_for_zero[inverse][box] >> i & 1);
}

/* Makes prekey number `index` from the eight before it, among which it then takes its place. */
GC_DEVICE gc_u32 serpent_next_prekey(GC_GLOBAL gc_u32 *recent, gc_u32 index)
{
    gc_u32 sum = recent[index % 8] ^ recent[(index + 3) % 8] ^ recent[(index + 5) % 8] ^
                 recent[(index + 7) % 8];
    return recent[index % 8] = gc_rotl(sum ^ SERPENT_GOLDEN_RATIO ^ index, 11);
}

GC_DEVICE void cipher_expand_keys(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                                  gc_u32 size, bool inverse, gc_tables tables)
{
    GC_GLOBAL gc_u32 *recent = keys + GC_KEY_WORDS;

    (void)tables;
    for (gc_u32 i = 0; i < 8; i++) /* a single bit pads a short key */
        recent[i] = 4 * i < size ? gc_load_le32(key + 4 * i) : 4 * i == size;

    GC_ROLLED
    for (int round = 0; round <= SERPENT_ROUNDS; round++) {
        int place = inverse ? SERPENT_ROUNDS - round : round;
        int key_box = (SERPENT_ROUNDS + 3 - round) % 8;
        gc_u32 round_key[4];

        GC_UNROLL
        for (int i = 0; i < 4; i++)
            round_key[i] = serpent_next_prekey(recent, (gc_u32)(4 * round + i));
        serpent_substitute(round_key, key_box, false);
        serpent_add_constant(round_key, key_box, false);
        /* Encryption adds the key before the linear transform that the paper has it follow. */
        if (!inverse && round > 0 && round < SERPENT_ROUNDS)
            serpent_unmix(round_key);
        if (place > 0)
            serpent_add_constant(round_key, (inverse ? round : round - 1) % 8, inverse);
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            keys[4 * place + i] = round_key[i];
    }
}

#ifdef GC_HOST

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    cipher_expand_keys(schedule->keys, key, (gc_u32)size, inverse, schedule);
}

#endif
#endif
