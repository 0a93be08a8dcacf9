/*
 * AES (FIPS 197) in constant time: no table, and no branch or address that depends on a secret.
 *
 * Eight blocks are sliced into 32 words. state[r][i] holds bit i of row r, with a byte for each
 * column and in it a bit for each block. So ShiftRows rotates whole words, and MixColumns combines
 * them with no shift at all, as in the "barrel-shiftrows" of Adomnicai and Peyrin (2020).
 */

#include "kernels/ciphers/aes_bitsliced_sbox.h"

#define GC_BLOCK_WORDS 4
#define GC_BUNDLE 8
#define GC_KEY_WORDS (AES_SLICED_KEYS + 13 * 32)
#define GC_USES_TABLES 0
#define GC_GROUP_SIZE 512

/* The outer round keys are not sliced, so that a mode's own XOR can share their instruction. */
#define AES_FIRST_KEY 0
#define AES_LAST_KEY 4
#define AES_ROUNDS 8
#define AES_SLICED_KEYS 12

#define AES_MODULUS 0x11b

/* Byte j of word i trades places with byte i of word j. */
GC_DEVICE void aes_transpose_bytes(gc_word x[4])
{
    gc_word even01 = gc_permute(x[0], x[1], 0x6240), odd01 = gc_permute(x[0], x[1], 0x7351);
    gc_word even23 = gc_permute(x[2], x[3], 0x6240), odd23 = gc_permute(x[2], x[3], 0x7351);
    x[0] = gc_permute(even01, even23, 0x5410);
    x[1] = gc_permute(odd01, odd23, 0x5410);
    x[2] = gc_permute(even01, even23, 0x7632);
    x[3] = gc_permute(odd01, odd23, 0x7632);
}

/* In each byte, bit j of word i trades places with bit i of word j. */
GC_DEVICE void aes_transpose_bits(gc_word x[8])
{
    GC_UNROLL
    for (gc_u32 stage = 0; stage < 3; stage++) {
        gc_u32 step = 1u << stage;
        gc_word low = (x[0] & 0) | 0xffffffff / ((1u << step) + 1); /* 0x55, 0x33, 0x0f */
        GC_UNROLL
        for (gc_u32 i = 0; i < 8; i++) {
            if (i & step)
                continue;
            gc_word a = x[i], b = x[i + step];
            x[i] = choose(low, a, b << step);
            x[i + step] = choose(low, a >> step, b);
        }
    }
}

GC_DEVICE void aes_slice(gc_word state[4][8], const gc_word *block, gc_keys key)
{
    GC_UNROLL
    for (int b = 0; b < GC_BUNDLE; b++, block += 4) {
        gc_word x[4] = {block[0] ^ key[0], block[1] ^ key[1], block[2] ^ key[2], block[3] ^ key[3]};
        aes_transpose_bytes(x);
        GC_UNROLL
        for (int r = 0; r < 4; r++)
            state[r][b] = x[r];
    }
    GC_UNROLL
    for (int r = 0; r < 4; r++)
        aes_transpose_bits(state[r]);
}

GC_DEVICE void aes_unslice(gc_word *block, gc_word state[4][8], gc_keys key)
{
    GC_UNROLL
    for (int r = 0; r < 4; r++)
        aes_transpose_bits(state[r]);
    GC_UNROLL
    for (int b = 0; b < GC_BUNDLE; b++, block += 4) {
        gc_word x[4] = {state[0][b], state[1][b], state[2][b], state[3][b]};
        aes_transpose_bytes(x);
        GC_UNROLL
        for (int c = 0; c < 4; c++)
            block[c] = x[c] ^ key[c];
    }
}

GC_DEVICE void aes_substitute_and_shift(gc_word state[4][8], bool inverse)
{
    GC_UNROLL
    for (gc_u32 r = 0; r < 4; r++) {
        if (inverse)
            aes_inverse_sbox(state[r]);
        else
            aes_sbox(state[r]);
        GC_UNROLL
        for (int i = 0; i < 8; i++)
            state[r][i] = inverse ? gc_rotl(state[r][i], 8 * r) : gc_rotr(state[r][i], 8 * r);
    }
}

/* Bit i of twice the field element x. */
GC_DEVICE gc_word aes_doubled(const gc_word x[8], int i)
{
    return i == 0 ? x[7] : AES_MODULUS >> i & 1 ? x[i - 1] ^ x[7] : x[i - 1];
}

/*
 * MixColumns and AddRoundKey. With pair[r] the sum of rows r and r + 1, row r becomes
 * 2 pair[r] + row r + 1 + pair[r + 2]. The key joins the pairs, where a three-input XOR has an
 * input to spare; aes_store_round_key() allows for what then happens to it.
 */
GC_DEVICE void aes_mix(gc_word state[4][8], gc_keys key)
{
    gc_word next[4][8], pair[4][8];
    GC_UNROLL
    for (int r = 0; r < 4; r++) {
        GC_UNROLL
        for (int i = 0; i < 8; i++) {
            next[r][i] = state[(r + 1) % 4][i];
            pair[r][i] = state[r][i] ^ next[r][i] ^ key[8 * r + i];
        }
    }
    GC_UNROLL
    for (int r = 0; r < 4; r++) {
        GC_UNROLL
        for (int i = 0; i < 8; i++)
            state[r][i] = aes_doubled(pair[r], i) ^ next[r][i] ^ pair[(r + 2) % 4][i];
    }
}

/* InvMixColumns is this, the circulant matrix (5 0 4 0), and then MixColumns. */
GC_DEVICE void aes_premix(gc_word state[4][8])
{
    GC_UNROLL
    for (int r = 0; r < 2; r++) {
        gc_word sum[8], twice[8];
        GC_UNROLL
        for (int i = 0; i < 8; i++)
            sum[i] = state[r][i] ^ state[r + 2][i];
        GC_UNROLL
        for (int i = 0; i < 8; i++)
            twice[i] = aes_doubled(sum, i);
        GC_UNROLL
        for (int i = 0; i < 8; i++) {
            state[r][i] ^= aes_doubled(twice, i);
            state[r + 2][i] ^= aes_doubled(twice, i);
        }
    }
}

/* Decryption is the equivalent inverse cipher of section 5.3.5. */
GC_DEVICE void aes_rounds(gc_word *block, gc_keys keys, bool inverse)
{
    gc_word state[4][8];
    gc_keys end = keys + AES_SLICED_KEYS + 32 * (keys[AES_ROUNDS] - 1);

    aes_slice(state, block, keys + AES_FIRST_KEY);
    for (gc_keys key = keys + AES_SLICED_KEYS;; key += 32) {
        aes_substitute_and_shift(state, inverse);
        if (key == end)
            break;
        if (inverse)
            aes_premix(state);
        aes_mix(state, key);
    }
    aes_unslice(block, state, keys + AES_LAST_KEY);
}

GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    (void)tables;
    aes_rounds(block, keys, false);
}

GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    (void)tables;
    aes_rounds(block, keys, true);
}

#ifdef GC_KEY_SCHEDULE

#define AES_EACH_BYTE 0x01010101u
#define AES_SBOX_CONSTANT (0x63 * AES_EACH_BYTE)

static gc_u32 aes_substitute(gc_tables none, gc_u32 word)
{
    gc_u32 bits[8] = {word};

    (void)none;
    aes_transpose_bits(bits);
    aes_sbox(bits);
    aes_transpose_bits(bits);
    word = bits[0] ^ AES_SBOX_CONSTANT;
    gc_wipe(bits, sizeof bits);
    return word;
}

#include "kernels/ciphers/aes_key.h"

/* A column times the circulant matrix with this first row. */
static gc_u32 aes_multiply(gc_u32 column, const uint8_t row[4])
{
    gc_u32 product = 0;
    for (int bit = 7; bit >= 0; bit--) {
        product = aes_double_bytes(product);
        for (gc_u32 i = 0; i < 4; i++)
            product ^= gc_rotr(column, 8 * i) & -(row[i] >> bit & 1u);
    }
    return product;
}

/* aes_mix() multiplies its key by the circulant matrix (2 0 1 0), so this divides by it. */
static void aes_store_round_key(gc_u32 sliced[32], const gc_u32 key[4], bool inverse)
{
    static const uint8_t unmix[4] = {14, 11, 13, 9}, divide[4] = {0xa4, 0, 0x52, 0};

    for (int c = 0; c < 4; c++) {
        gc_u32 column = aes_multiply(inverse ? aes_multiply(key[c], unmix) : key[c], divide);
        for (int bit = 0; bit < 32; bit++)
            sliced[bit] |= (-(column >> bit & 1) & 0xff) << 8 * c;
    }
}

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    gc_u32 expanded[60] = {0}, *keys = schedule->keys;
    size_t rounds = aes_expand_key(expanded, key, (gc_u32)size, NULL);

    /* The circuit leaves out the S-box's constant, which passes through MixColumns unchanged. */
    for (size_t i = 4; i < 4 * (rounds + 1); i++)
        expanded[i] ^= AES_SBOX_CONSTANT;

    memcpy(keys + (inverse ? AES_LAST_KEY : AES_FIRST_KEY), expanded, 16);
    memcpy(keys + (inverse ? AES_FIRST_KEY : AES_LAST_KEY), expanded + 4 * rounds, 16);
    for (size_t round = 1; round < rounds; round++)
        aes_store_round_key(keys + AES_SLICED_KEYS + 32 * (round - 1),
                            expanded + 4 * (inverse ? rounds - round : round), inverse);
    keys[AES_ROUNDS] = (gc_u32)rounds;
    gc_wipe(expanded, sizeof expanded);
}

#endif
