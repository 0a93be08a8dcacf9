/* Camellia (RFC 3713). Decryption is encryption under the subkeys in reverse. */

#define GC_BLOCK_WORDS 4
#define GC_BUNDLE 1
#define GC_KEY_WORDS 69
#define GC_USES_TABLES 1
#define GC_GROUP_SIZE 640

/*
 * The keys are big-endian words in the order of use: 4 of whitening, then 12 for six rounds, 4 for
 * FL and its inverse, 12 for six rounds and so on. The last whitening has a fixed place, so that
 * one kernel serves all three key sizes.
 */
#define CAMELLIA_LAST_KEY 64
#define CAMELLIA_ROUNDS 68

/*
 * The tables hold each S-box spread over the bytes of P's left half that it reaches. P's right half
 * is the same, but for one more rotation of what came from the left word.
 */
GC_DEVICE void camellia_round(gc_word to[2], const gc_word from[2], gc_keys key, gc_tables tables)
{
    gc_word left = gc_mix(tables, from[0] ^ key[0], 0);
    gc_word both = gc_mix(tables, from[1] ^ key[1], 3) ^ left;
    to[0] ^= both;
    to[1] ^= both ^ gc_rotr(left, 8);
}

GC_DEVICE void camellia_double_round(gc_word state[4], gc_keys keys, gc_tables tables)
{
    camellia_round(state + 2, state, keys, tables);
    camellia_round(state, state + 2, keys + 2, tables);
}

GC_DEVICE void camellia_six_rounds(gc_word state[4], gc_keys keys, gc_tables tables)
{
    GC_UNROLL
    for (int i = 0; i < 12; i += 4)
        camellia_double_round(state, keys + i, tables);
}

GC_DEVICE void camellia_fl_and_six_rounds(gc_word state[4], gc_keys keys, gc_tables tables)
{
    state[1] ^= gc_rotl(state[0] & keys[0], 1);
    state[0] ^= state[1] | keys[1];
    state[2] ^= state[3] | keys[3];
    state[3] ^= gc_rotl(state[2] & keys[2], 1);
    camellia_six_rounds(state, keys + 4, tables);
}

GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    gc_word state[4];
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        state[i] = gc_byte_swap(block[i]) ^ keys[i];
    camellia_six_rounds(state, keys + 4, tables);
    camellia_fl_and_six_rounds(state, keys + 16, tables);
    camellia_fl_and_six_rounds(state, keys + 32, tables);
    if (keys[CAMELLIA_ROUNDS] > 18)
        camellia_fl_and_six_rounds(state, keys + 48, tables);
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        block[i] = gc_byte_swap(state[i ^ 2] ^ keys[CAMELLIA_LAST_KEY + i]);
}

GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    cipher_encrypt(block, keys, tables);
}

#ifdef GC_KEY_SCHEDULE

/* Where the four values lie after the keys, while those are being made from them. */
enum { KL = 72, KR = 76, KA = 80, KB = 84 };

/* Each pair of subkeys, in the order of use, is one of the four values rotated left. */
struct camellia_subkeys {
    unsigned char left_from, left_turn, right_from, right_turn;
};

GC_TABLE struct camellia_subkeys camellia_short_plan[13] = {
    {KL, 0, KL, 0},   {KA, 0, KA, 0},     {KL, 15, KL, 15},   {KA, 15, KA, 15}, {KA, 30, KA, 30},
    {KL, 45, KL, 45}, {KA, 45, KL, 60},   {KA, 60, KA, 60},   {KL, 77, KL, 77}, {KL, 94, KL, 94},
    {KA, 94, KA, 94}, {KL, 111, KL, 111}, {KA, 111, KA, 111},
};

GC_TABLE struct camellia_subkeys camellia_long_plan[17] = {
    {KL, 0, KL, 0},     {KB, 0, KB, 0},     {KR, 15, KR, 15}, {KA, 15, KA, 15}, {KR, 30, KR, 30},
    {KB, 30, KB, 30},   {KL, 45, KL, 45},   {KA, 45, KA, 45}, {KL, 60, KL, 60}, {KR, 60, KR, 60},
    {KB, 60, KB, 60},   {KL, 77, KL, 77},   {KA, 77, KA, 77}, {KR, 94, KR, 94}, {KA, 94, KA, 94},
    {KL, 111, KL, 111}, {KB, 111, KB, 111},
};

GC_DEVICE void camellia_derive(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                               gc_u32 size, gc_tables tables)
{
    const gc_u32 sigma[12] = {
        0xa09e667f, 0x3bcc908b, 0xb67ae858, 0x4caa73b2, 0xc6ef372f, 0xe94f82be,
        0x54ff53a5, 0xf1d36f1c, 0x10e527fa, 0xde682d1d, 0xb05688c2, 0xb3e6c1fd,
    };
    gc_word state[4];

    for (gc_u32 i = 0; i < 8; i++)
        keys[KL + i] = 4 * i < size ? gc_byte_swap(gc_load_le32(key + 4 * i))
                       : size == 24 ? ~keys[KL + i - 2]
                                    : 0;
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        state[i] = keys[KL + i] ^ keys[KR + i];
    camellia_double_round(state, sigma, tables);
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        state[i] ^= keys[KL + i];
    camellia_double_round(state, sigma + 4, tables);
    GC_UNROLL
    for (int i = 0; i < 4; i++) {
        keys[KA + i] = state[i];
        state[i] ^= keys[KR + i];
    }
    camellia_double_round(state, sigma + 8, tables);
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        keys[KB + i] = state[i];
}

/* The 32 bits that start `bit` bits into a circular value. */
GC_DEVICE gc_u32 camellia_word_at(GC_GLOBAL const gc_u32 *value, gc_u32 bit)
{
    gc_u64 pair = (gc_u64)value[bit / 32 % 4] << 32 | value[(bit / 32 + 1) % 4];
    return (gc_u32)(pair >> (32 - bit % 32));
}

GC_DEVICE void cipher_expand_keys(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                                  gc_u32 size, bool inverse, gc_tables tables)
{
    gc_u32 last = size == 16 ? 12 : 16;

    camellia_derive(keys, key, size, tables);
    GC_ROLLED
    for (gc_u32 pair = 0; pair <= last; pair++) {
        struct camellia_subkeys source =
            (size == 16 ? camellia_short_plan : camellia_long_plan)[inverse ? last - pair : pair];
        GC_GLOBAL gc_u32 *subkeys = keys + (pair == last ? CAMELLIA_LAST_KEY : 4 * pair);
        bool swapped = inverse && pair > 0 && pair < last; /* whitening keeps its order */
        for (gc_u32 i = 0; i < 4; i++)
            subkeys[swapped ? i ^ 2 : i] =
                i < 2 ? camellia_word_at(keys + source.left_from, source.left_turn + 32 * i)
                      : camellia_word_at(keys + source.right_from, source.right_turn + 32 * i);
    }
    keys[CAMELLIA_ROUNDS] = size == 16 ? 18 : 24;
}

#ifdef GC_HOST

static const uint8_t camellia_sbox[256] = {
    0x70, 0x82, 0x2c, 0xec, 0xb3, 0x27, 0xc0, 0xe5, 0xe4, 0x85, 0x57, 0x35, 0xea, 0x0c, 0xae, 0x41,
    0x23, 0xef, 0x6b, 0x93, 0x45, 0x19, 0xa5, 0x21, 0xed, 0x0e, 0x4f, 0x4e, 0x1d, 0x65, 0x92, 0xbd,
    0x86, 0xb8, 0xaf, 0x8f, 0x7c, 0xeb, 0x1f, 0xce, 0x3e, 0x30, 0xdc, 0x5f, 0x5e, 0xc5, 0x0b, 0x1a,
    0xa6, 0xe1, 0x39, 0xca, 0xd5, 0x47, 0x5d, 0x3d, 0xd9, 0x01, 0x5a, 0xd6, 0x51, 0x56, 0x6c, 0x4d,
    0x8b, 0x0d, 0x9a, 0x66, 0xfb, 0xcc, 0xb0, 0x2d, 0x74, 0x12, 0x2b, 0x20, 0xf0, 0xb1, 0x84, 0x99,
    0xdf, 0x4c, 0xcb, 0xc2, 0x34, 0x7e, 0x76, 0x05, 0x6d, 0xb7, 0xa9, 0x31, 0xd1, 0x17, 0x04, 0xd7,
    0x14, 0x58, 0x3a, 0x61, 0xde, 0x1b, 0x11, 0x1c, 0x32, 0x0f, 0x9c, 0x16, 0x53, 0x18, 0xf2, 0x22,
    0xfe, 0x44, 0xcf, 0xb2, 0xc3, 0xb5, 0x7a, 0x91, 0x24, 0x08, 0xe8, 0xa8, 0x60, 0xfc, 0x69, 0x50,
    0xaa, 0xd0, 0xa0, 0x7d, 0xa1, 0x89, 0x62, 0x97, 0x54, 0x5b, 0x1e, 0x95, 0xe0, 0xff, 0x64, 0xd2,
    0x10, 0xc4, 0x00, 0x48, 0xa3, 0xf7, 0x75, 0xdb, 0x8a, 0x03, 0xe6, 0xda, 0x09, 0x3f, 0xdd, 0x94,
    0x87, 0x5c, 0x83, 0x02, 0xcd, 0x4a, 0x90, 0x33, 0x73, 0x67, 0xf6, 0xf3, 0x9d, 0x7f, 0xbf, 0xe2,
    0x52, 0x9b, 0xd8, 0x26, 0xc8, 0x37, 0xc6, 0x3b, 0x81, 0x96, 0x6f, 0x4b, 0x13, 0xbe, 0x63, 0x2e,
    0xe9, 0x79, 0xa7, 0x8c, 0x9f, 0x6e, 0xbc, 0x8e, 0x29, 0xf5, 0xf9, 0xb6, 0x2f, 0xfd, 0xb4, 0x59,
    0x78, 0x98, 0x06, 0x6a, 0xe7, 0x46, 0x71, 0xba, 0xd4, 0x25, 0xab, 0x42, 0x88, 0xa2, 0x8d, 0xfa,
    0x72, 0x07, 0xb9, 0x55, 0xf8, 0xee, 0xac, 0x0a, 0x36, 0x49, 0x2a, 0x68, 0x3c, 0x38, 0xf1, 0xa4,
    0x40, 0x28, 0xd3, 0x7b, 0xbb, 0xc9, 0x43, 0xc1, 0x15, 0xe3, 0xad, 0xf4, 0x77, 0xc7, 0x80, 0x9e,
};

static gc_u32 camellia_turn_byte(gc_u32 byte, gc_u32 bits)
{
    return (byte << bits | byte >> (8 - bits)) & 0xff;
}

static void camellia_make_tables(gc_u32 tables[4][256])
{
    for (gc_u32 x = 0; x < 256; x++) {
        tables[3][x] = camellia_sbox[x] * 0x01010100u;
        tables[2][x] = camellia_turn_byte(camellia_sbox[x], 1) * 0x00010101u;
        tables[1][x] = camellia_turn_byte(camellia_sbox[x], 7) * 0x01000101u;
        tables[0][x] = camellia_sbox[camellia_turn_byte(x, 1)] * 0x01010001u;
    }
}

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    camellia_make_tables(schedule->tables);
    cipher_expand_keys(schedule->keys, key, (gc_u32)size, inverse, schedule);
}

#endif
#endif
