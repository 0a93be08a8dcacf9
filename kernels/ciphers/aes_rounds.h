/* AES (FIPS 197) with tables. Decryption is the equivalent inverse cipher of section 5.3.5. */

#define GC_BLOCK_WORDS 4
#define GC_BUNDLE 1
#define GC_KEY_WORDS 61
#define GC_USES_TABLES 1

/* Narrow tables need more registers. Keys would then spill to memory that we cannot wipe. */
#if defined(GC_COPIES) && GC_COPIES != GC_WIDE_COPIES
#define GC_SHORT_OF_REGISTERS 1
#endif

/* The last round key has a fixed place, so that one kernel serves all three key sizes. */
#define AES_LAST_KEY 56
#define AES_ROUNDS 60

/* ShiftRows takes row r from the column `step` * r further on: 1 forwards, 3 backwards. */
GC_DEVICE void aes_round(gc_word state[4], gc_keys key, gc_tables tables, int step, bool last)
{
    gc_word old[4] = {state[0], state[1], state[2], state[3]};
    GC_UNROLL
    for (int i = 0; i < 4; i++) {
        gc_word a = old[i], b = old[(i + step) % 4], c = old[(i + 2) % 4];
        gc_word d = old[(i + 3 * step) % 4];
        /* A column of either mixing matrix sums to 1, so folding an entry leaves the S-box. */
        state[i] = (last ? gc_fold4(tables, a, b, c, d) : gc_mix4(tables, a, b, c, d)) ^ key[i];
    }
}

/* From round 3 on. */
GC_DEVICE void aes_later_rounds(gc_word state[4], gc_keys keys, gc_tables tables, int step)
{
    GC_UNROLL
    for (int round = 3; round < 10; round++)
        aes_round(state, keys + 4 * round, tables, step, false);
    if (keys[AES_ROUNDS] > 10) {
        aes_round(state, keys + 40, tables, step, false);
        aes_round(state, keys + 44, tables, step, false);
        if (keys[AES_ROUNDS] > 12) {
            aes_round(state, keys + 48, tables, step, false);
            aes_round(state, keys + 52, tables, step, false);
        }
    }
    aes_round(state, keys + AES_LAST_KEY, tables, step, true);
}

GC_DEVICE void aes_rounds(gc_word state[4], gc_keys keys, gc_tables tables, int step)
{
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        state[i] ^= keys[i];
    aes_round(state, keys + 4, tables, step, false);
    aes_round(state, keys + 8, tables, step, false);
    aes_later_rounds(state, keys, tables, step);
}

GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    aes_rounds(block, keys, tables, 1);
}

GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    aes_rounds(block, keys, tables, 3);
}

#ifdef GC_KEY_SCHEDULE

#define AES_MODULUS 0x11b

GC_DEVICE gc_u32 aes_substitute(gc_tables tables, gc_u32 word)
{
    return gc_fold4(tables, word, word, word, word);
}

#include "kernels/ciphers/aes_key.h"

/* InvMixColumns is MixColumns after the circulant matrix (5 0 4 0). */
GC_DEVICE gc_u32 aes_unmix_column(gc_u32 column)
{
    column ^= aes_double_bytes(aes_double_bytes(column ^ gc_rotr(column, 16)));
    gc_u32 pairs = column ^ gc_rotr(column, 8);
    return aes_double_bytes(pairs) ^ gc_rotr(column, 8) ^ gc_rotr(pairs, 16);
}

GC_DEVICE void cipher_expand_keys(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                                  gc_u32 size, bool inverse, gc_tables tables)
{
    gc_u32 rounds = aes_expand_key(keys, key, size, tables);
    gc_u32 swaps = inverse ? 2 * rounds + 4 : 0; /* the middle key trades places with itself */

    GC_ROLLED
    for (gc_u32 i = 0; i < swaps; i++) {
        gc_u32 opposite = 4 * (rounds - i / 4) + i % 4, early = keys[i], late = keys[opposite];
        keys[i] = i < 4 ? late : aes_unmix_column(late);
        keys[opposite] = i < 4 ? early : aes_unmix_column(early);
    }
    for (gc_u32 i = 0; i < 4; i++)
        keys[AES_LAST_KEY + i] = keys[4 * rounds + i];
    keys[AES_ROUNDS] = rounds;
}

#ifdef GC_HOST

/* Inversion in the field, by way of the powers of 3, and then the affine map. */
static void aes_make_sbox(uint8_t sbox[256])
{
    uint8_t power[255] = {1};
    for (int i = 1; i < 255; i++)
        power[i] = gc_field_multiply(power[i - 1], 3, AES_MODULUS);
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        gc_u32 x = power[(255 - i) % 255];
        x ^= x << 1 ^ x << 2 ^ x << 3 ^ x << 4;
        sbox[power[i]] = (uint8_t)(x ^ x >> 8 ^ 0x63);
    }
}

static void aes_make_tables(gc_u32 tables[4][256], const uint8_t sbox[256], bool inverse)
{
    static const uint8_t mixing_column[2][4] = {{2, 1, 1, 3}, {14, 9, 13, 11}};

    for (gc_u32 x = 0; x < 256; x++) {
        uint8_t in = inverse ? sbox[x] : (uint8_t)x, out = inverse ? (uint8_t)x : sbox[x];
        gc_u32 column = 0;
        for (gc_u32 row = 0; row < 4; row++)
            column |= (gc_u32)gc_field_multiply(out, mixing_column[inverse][row], AES_MODULUS)
                      << 8 * row;
        for (gc_u32 table = 0; table < 4; table++)
            tables[table][in] = gc_rotl(column, 8 * table);
    }
}

static void aes_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size, bool inverse)
{
    uint8_t sbox[256];

    aes_make_sbox(sbox);
    aes_make_tables(schedule->tables, sbox, false);
    cipher_expand_keys(schedule->keys, key, (gc_u32)size, inverse, schedule);
    if (inverse)
        aes_make_tables(schedule->tables, sbox, true);
}

#endif
#endif
