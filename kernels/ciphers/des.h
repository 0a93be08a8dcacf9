/*
 * DES and Triple DES (FIPS 46-3). Decryption is encryption under the round keys in reverse.
 *
 * The rounds keep both halves rotated left by one bit. The expansion then costs almost nothing: the
 * bytes of a half end in the inputs of S8, S6, S4 and S2, and four bits higher lie those of S7, S5,
 * S3 and S1. Each table serves two S-boxes, and the top two bits of its index choose between them.
 */

#define GC_BLOCK_WORDS 2
#define GC_BUNDLE 1
#define GC_KEY_WORDS 97
#define GC_USES_TABLES 1
#define GC_GROUP_SIZE 1024

/* Two keys to a round and 16 rounds to a pass. After room for three passes comes their number. */
#define DES_PASS_WORDS 32
#define DES_PASSES 96

/* Where S1, S3, S5 and S7 start in their tables. The keys supply these bits of the index. */
#define DES_ODD_BOXES 0xc0u

/* Trades the bits under `mask` in the second word for those `shift` higher in the first. */
GC_DEVICE void des_exchange(gc_word x[2], gc_u32 shift, gc_u32 mask)
{
    gc_word difference = (x[0] >> shift ^ x[1]) & mask;
    x[0] ^= difference << shift;
    x[1] ^= difference;
}

/* IP transposes the block as a matrix of bits, and takes the change of byte order for free. */
GC_DEVICE void des_initial_permutation(gc_word x[2])
{
    des_exchange(x, 4, 0x0f0f0f0f);
    des_exchange(x, 16, 0x0000ffff);
    des_exchange(x, 2, 0x33333333);
    des_exchange(x, 8, 0x00ff00ff);
    des_exchange(x, 1, 0x55555555);
    x[0] = gc_rotl(x[0], 1);
    x[1] = gc_rotl(x[1], 1);
}

GC_DEVICE void des_final_permutation(gc_word x[2])
{
    x[0] = gc_rotr(x[0], 1);
    x[1] = gc_rotr(x[1], 1);
    des_exchange(x, 1, 0x55555555);
    des_exchange(x, 8, 0x00ff00ff);
    des_exchange(x, 2, 0x33333333);
    des_exchange(x, 16, 0x0000ffff);
    des_exchange(x, 4, 0x0f0f0f0f);
}

GC_DEVICE gc_word des_f(gc_word side, gc_keys key, gc_tables tables)
{
    return gc_mix(tables, (side & 0x3f3f3f3f) ^ key[0], 0) ^
           gc_mix(tables, (gc_rotr(side, 4) & 0x3f3f3f3f) ^ key[1], 0);
}

GC_DEVICE void des_pass(gc_word x[2], gc_keys keys, gc_tables tables)
{
    gc_word left = x[0], right = x[1];
    GC_UNROLL
    for (int i = 0; i < DES_PASS_WORDS; i += 4) {
        left ^= des_f(right, keys + i, tables);
        right ^= des_f(left, keys + i + 2, tables);
    }
    x[0] = right;
    x[1] = left;
}

/* Between two passes the final and initial permutations cancel. */
GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    des_initial_permutation(block);
    GC_ROLLED
    for (gc_u32 pass = 0; pass < keys[DES_PASSES]; pass++)
        des_pass(block, keys + DES_PASS_WORDS * pass, tables);
    des_final_permutation(block);
}

GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    cipher_encrypt(block, keys, tables);
}

#ifdef GC_KEY_SCHEDULE

GC_TABLE unsigned char des_pc1[56] = {
    57, 49, 41, 33, 25, 17, 9,  1,  58, 50, 42, 34, 26, 18, 10, 2,  59, 51, 43,
    35, 27, 19, 11, 3,  60, 52, 44, 36, 63, 55, 47, 39, 31, 23, 15, 7,  62, 54,
    46, 38, 30, 22, 14, 6,  61, 53, 45, 37, 29, 21, 13, 5,  28, 20, 12, 4,
};

GC_TABLE unsigned char des_pc2[48] = {
    14, 17, 11, 24, 1,  5,  3,  28, 15, 6,  21, 10, 23, 19, 12, 4,  26, 8,  16, 7,  27, 20, 13, 2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32,
};

GC_TABLE unsigned char des_key_turns[16] = {1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1};

/* Picks `count` of the `width` bits of `x`. The standard numbers them from 1, at the top. */
GC_DEVICE gc_u64 des_choose(gc_u64 x, int width, GC_CONSTANT unsigned char *choice, int count)
{
    gc_u64 chosen = 0;
    GC_ROLLED
    for (int i = 0; i < count; i++)
        chosen = chosen << 1 | (x >> (width - choice[i]) & 1);
    return chosen;
}

GC_DEVICE gc_u64 des_turn_halves(gc_u64 halves)
{
    const gc_u64 tops = (gc_u64)1 << 55 | 1 << 27;
    return (halves & ~tops) << 1 | (halves & tops) >> 27;
}

GC_DEVICE void des_expand_pass(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                               bool inverse)
{
    gc_u64 whole =
        (gc_u64)gc_byte_swap(gc_load_le32(key)) << 32 | gc_byte_swap(gc_load_le32(key + 4));
    gc_u64 halves = des_choose(whole, 64, des_pc1, 56);

    GC_ROLLED
    for (int round = 0; round < 16; round++) {
        GC_GLOBAL gc_u32 *pair = keys + 2 * (inverse ? 15 - round : round);
        for (int i = 0; i < des_key_turns[round]; i++)
            halves = des_turn_halves(halves);
        pair[0] = 0;
        pair[1] = DES_ODD_BOXES * 0x01010101;
        GC_ROLLED
        for (int box = 0; box < 8; box++)
            pair[1 - box % 2] |= (gc_u32)des_choose(halves, 56, des_pc2 + 6 * box, 6)
                                 << 8 * (3 - box / 2);
    }
}

/* The middle pass runs the other way, and a 16-byte key gives its first half to the third too. */
GC_DEVICE void cipher_expand_keys(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                                  gc_u32 size, bool inverse, gc_tables tables)
{
    gc_u32 passes = size == 8 ? 1 : 3;

    (void)tables;
    GC_ROLLED
    for (gc_u32 pass = 0; pass < passes; pass++)
        des_expand_pass(keys + DES_PASS_WORDS * (inverse ? passes - 1 - pass : pass),
                        key + 8 * pass % size, inverse != (pass == 1));
    keys[DES_PASSES] = passes;
}

#ifdef GC_HOST

/* The four rows of each S-box, the entry for column 0 in the top digit. */
static const gc_u64 des_sboxes[8][4] = {
    {0xe4d12fb83a6c5907, 0x0f74e2d1a6cb9538, 0x41e8d62bfc973a50, 0xfc8249175b3ea06d},
    {0xf18e6b34972dc05a, 0x3d47f28ec01a69b5, 0x0e7ba4d158c6932f, 0xd8a13f42b67c05e9},
    {0xa09e63f51dc7b428, 0xd709346a285ecbf1, 0xd6498f30b12c5ae7, 0x1ad069874fe3b52c},
    {0x7de3069a1285bc4f, 0xd8b56f03472c1ae9, 0xa690cb7df13e5284, 0x3f06a1d8945bc72e},
    {0x2c417ab6853fd0e9, 0xeb2c47d150fa3986, 0x421bad78f9c5630e, 0xb8c71e2d6f09a453},
    {0xc1af92680d34e75b, 0xaf427c9561de0b38, 0x9ef528c3704a1db6, 0x432c95fabe17608d},
    {0x4b2ef08d3c975a61, 0xd0b7491ae35c2f86, 0x14bdc37eaf680592, 0x6bd814a7950fe23c},
    {0xd2846fb1a93e50c7, 0x1fd8a374c56b0e92, 0x7b419ce206adf358, 0x21e74a8dfc90356b},
};

static const uint8_t des_p[32] = {
    16, 7, 20, 21, 29, 12, 28, 17, 1,  15, 23, 26, 5,  18, 31, 10,
    2,  8, 24, 14, 32, 27, 3,  9,  19, 13, 30, 6,  22, 11, 4,  25,
};

/* Each entry is an S-box's output, put through P and rotated as the halves are. */
static void des_make_tables(gc_u32 tables[4][256])
{
    for (int box = 0; box < 8; box++) {
        gc_u32 *entries = tables[3 - box / 2] + (box % 2 ? 0 : DES_ODD_BOXES);
        gc_u32 permuted[16];
        for (gc_u64 output = 0; output < 16; output++)
            permuted[output] = (gc_u32)des_choose(output << (28 - 4 * box), 32, des_p, 32);
        for (int x = 0; x < 64; x++) {
            int row = (x >> 4 & 2) | (x & 1), column = x >> 1 & 15;
            entries[x] = gc_rotl(permuted[des_sboxes[box][row] >> (60 - 4 * column) & 15], 1);
        }
    }
}

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    des_make_tables(schedule->tables);
    cipher_expand_keys(schedule->keys, key, (gc_u32)size, inverse, schedule);
}

#endif
#endif
