/* AES (FIPS 197) with tables. Decryption is the equivalent inverse cipher of section 5.3.5. */

#define GC_BLOCK_WORDS 4
#define GC_BUNDLE 1
#define GC_KEY_WORDS 61
#define GC_USES_TABLES 1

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

#include "kernels/ciphers/aes_key.h"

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

static gc_u32 aes_substitute(const uint8_t *sbox, gc_u32 word)
{
    gc_u32 result = 0;
    for (int shift = 0; shift < 32; shift += 8)
        result |= (gc_u32)sbox[word >> shift & 0xff] << shift;
    return result;
}

static void aes_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size, bool inverse)
{
    uint8_t sbox[256];
    gc_u32 expanded[60] = {0};

    aes_make_sbox(sbox);
    aes_make_tables(schedule->tables, sbox, inverse);

    size_t rounds = aes_expand_key(expanded, key, size, aes_substitute, sbox);
    for (size_t round = 0; round <= rounds; round++) {
        for (size_t i = 0; i < 4; i++) {
            gc_u32 word = expanded[4 * (inverse ? rounds - round : round) + i];
            /* The S-box cancels the inverse one in the tables, which leaves InvMixColumns. */
            if (inverse && round > 0 && round < rounds)
                word = gc_mix(schedule, aes_substitute(sbox, word), 0);
            schedule->keys[(round == rounds ? AES_LAST_KEY : 4 * round) + i] = word;
        }
    }
    schedule->keys[AES_ROUNDS] = (gc_u32)rounds;
    gc_wipe(expanded, sizeof expanded);
}

#endif
