/* Twofish (Schneier and others, 1998) with full keying: the tables are the key's function g. */

#define GC_BLOCK_WORDS 4
#define GC_BUNDLE 1
#define GC_KEY_WORDS 40
#define GC_USES_TABLES 1
#define GC_GROUP_SIZE 768

GC_DEVICE void twofish_f(gc_word f[2], const gc_word from[2], gc_keys key, gc_tables tables)
{
    gc_word t0 = gc_mix(tables, from[0], 0), t1 = gc_mix(tables, from[1], 1);
    f[0] = t0 + t1 + key[0];
    f[1] = t0 + 2 * t1 + key[1];
}

GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    gc_word state[4], f[2];
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        state[i] = block[i] ^ keys[i];
    GC_UNROLL
    for (int round = 0; round < 16; round++) {
        int from = round % 2 * 2, to = from ^ 2;
        twofish_f(f, state + from, keys + 8 + 2 * round, tables);
        state[to] = gc_rotr(state[to] ^ f[0], 1);
        state[to + 1] = gc_rotl(state[to + 1], 1) ^ f[1];
    }
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        block[i] = state[i ^ 2] ^ keys[4 + i];
}

GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables)
{
    gc_word state[4], f[2];
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        state[i ^ 2] = block[i] ^ keys[4 + i];
    GC_UNROLL
    for (int round = 15; round >= 0; round--) {
        int from = round % 2 * 2, to = from ^ 2;
        twofish_f(f, state + from, keys + 8 + 2 * round, tables);
        state[to] = gc_rotl(state[to], 1) ^ f[0];
        state[to + 1] = gc_rotr(state[to + 1] ^ f[1], 1);
    }
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        block[i] = state[i] ^ keys[i];
}

#ifdef GC_HOST

/* After the round keys, for code that works the S-boxes out: their key words, and how many. */
#define TWOFISH_SBOX_LIST GC_KEY_WORDS
#define TWOFISH_SBOX_COUNT (TWOFISH_SBOX_LIST + 4)

/* The 4-bit tables t0 to t3 of q0 and of q1, the entry for 0 in the top digit. */
static const gc_u64 twofish_q_tables[2][4] = {
    {0x817d6f320b59eca4, 0xecb81235f4a6709d, 0xba5e6d90c8f32471, 0xd7f4126e9b3085ca},
    {0x28bdf76e31940ac5, 0x1e2b4c376da5f908, 0x4c75169a0ed82b3f, 0xb951c3de647f208a},
};

/* Which q each byte goes through: at the end of h, and before it meets L0, L1, L2 and L3. */
static const uint8_t twofish_q_order[5][4] = {
    {1, 0, 1, 0}, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 1, 0, 0}, {1, 0, 0, 1},
};

#endif

#ifdef GC_KEY_SCHEDULE

#define TWOFISH_MDS_MODULUS 0x169
#define TWOFISH_RS_MODULUS 0x14d

static const uint8_t twofish_mds[4][4] = {
    {0x01, 0xef, 0x5b, 0x5b},
    {0x5b, 0xef, 0xef, 0x01},
    {0xef, 0x5b, 0x01, 0xef},
    {0xef, 0x01, 0xef, 0x5b},
};

static const uint8_t twofish_rs[4][8] = {
    {0x01, 0xa4, 0x55, 0x87, 0x5a, 0x58, 0xdb, 0x9e},
    {0xa4, 0x56, 0x82, 0xf3, 0x1e, 0xc6, 0x68, 0xe5},
    {0x02, 0xa1, 0xfc, 0xc1, 0x47, 0xae, 0x3d, 0x19},
    {0xa4, 0x55, 0x87, 0x5a, 0x58, 0xdb, 0x9e, 0x03},
};

/* The parts of h that do not depend on the key. */
struct twofish_boxes {
    uint8_t q[2][256];
    gc_u32 mds[4][256];
};

static uint8_t twofish_q(const gc_u64 t[4], gc_u32 x)
{
    gc_u32 a = x >> 4, b = x & 15;
    for (int stage = 0; stage < 4; stage += 2) {
        gc_u32 mixed_a = a ^ b, mixed_b = (a ^ b >> 1 ^ b << 3 ^ a << 3) & 15;
        a = t[stage] >> (60 - 4 * mixed_a) & 15;
        b = t[stage + 1] >> (60 - 4 * mixed_b) & 15;
    }
    return (uint8_t)(b << 4 | a);
}

static void twofish_make_boxes(struct twofish_boxes *boxes)
{
    for (gc_u32 x = 0; x < 256; x++) {
        boxes->q[0][x] = twofish_q(twofish_q_tables[0], x);
        boxes->q[1][x] = twofish_q(twofish_q_tables[1], x);
    }
    for (int column = 0; column < 4; column++) {
        gc_u32 *products = boxes->mds[column];
        products[0] = 0;
        for (gc_u32 bit = 1; bit < 256; bit *= 2) {
            gc_u32 product = 0;
            for (int row = 0; row < 4; row++)
                product |= (gc_u32)gc_field_multiply((uint8_t)bit, twofish_mds[row][column],
                                                     TWOFISH_MDS_MODULUS)
                           << 8 * row;
            for (gc_u32 lower = 0; lower < bit; lower++) /* the matrix is linear */
                products[bit | lower] = product ^ products[lower];
        }
    }
}

/* What byte `column` of the input adds to h. */
static gc_u32 twofish_h_column(const struct twofish_boxes *boxes, int column, uint8_t x,
                               const gc_u32 *list, size_t count)
{
    for (size_t i = count; i > 0; i--)
        x = (uint8_t)(boxes->q[twofish_q_order[i][column]][x] ^ list[i - 1] >> 8 * column);
    return boxes->mds[column][boxes->q[twofish_q_order[0][column]][x]];
}

/* h of a word whose four bytes are all `x`. */
static gc_u32 twofish_h(const struct twofish_boxes *boxes, uint8_t x, const gc_u32 *list,
                        size_t count)
{
    gc_u32 word = 0;
    for (int column = 0; column < 4; column++)
        word ^= twofish_h_column(boxes, column, x, list, count);
    return word;
}

static gc_u32 twofish_reed_solomon(const uint8_t bytes[8])
{
    gc_u32 word = 0;
    for (int row = 0; row < 4; row++)
        for (int i = 0; i < 8; i++)
            word ^= (gc_u32)gc_field_multiply(bytes[i], twofish_rs[row][i], TWOFISH_RS_MODULUS)
                    << 8 * row;
    return word;
}

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    size_t count = size / 8;
    struct {
        gc_u32 even[4], odd[4], sbox[4];
    } lists = {0};
    struct twofish_boxes boxes;

    (void)inverse;
    twofish_make_boxes(&boxes);
    for (size_t i = 0; i < count; i++) {
        lists.even[i] = gc_load_le32(key + 8 * i);
        lists.odd[i] = gc_load_le32(key + 8 * i + 4);
        lists.sbox[count - 1 - i] = twofish_reed_solomon(key + 8 * i);
    }
    for (uint8_t i = 0; i < 40; i += 2) {
        gc_u32 a = twofish_h(&boxes, i, lists.even, count);
        gc_u32 b = gc_rotl(twofish_h(&boxes, i + 1, lists.odd, count), 8);
        schedule->keys[i] = a + b;
        schedule->keys[i + 1] = gc_rotl(a + 2 * b, 9);
    }
    for (int column = 0; column < 4; column++)
        for (gc_u32 x = 0; x < 256; x++)
            schedule->tables[column][x] =
                twofish_h_column(&boxes, column, (uint8_t)x, lists.sbox, count);
    memcpy(schedule->keys + TWOFISH_SBOX_LIST, lists.sbox, sizeof lists.sbox);
    schedule->keys[TWOFISH_SBOX_COUNT] = (gc_u32)count;
    gc_wipe(&lists, sizeof lists);
}

#endif
