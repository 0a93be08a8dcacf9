/* ChaCha20 (RFC 8439). Its block is keystream alone, so it has no inverse. */

#define GC_BLOCK_WORDS 16
#define GC_BUNDLE 1
#define GC_KEY_WORDS 8
#define GC_USES_TABLES 0
#define GC_GROUP_SIZE 128

GC_DEVICE void chacha_quarter_round(gc_word x[16], int a, int b, int c, int d)
{
    x[a] += x[b];
    x[d] = gc_rotl(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = gc_rotl(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = gc_rotl(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = gc_rotl(x[b] ^ x[c], 7);
}

/* `position` is the last row of the state: the counter and the nonce. */
GC_DEVICE void cipher_keystream(gc_word block[16], const gc_word position[4], gc_keys keys)
{
    gc_word start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    GC_UNROLL
    for (int i = 4; i < 16; i++)
        start[i] = i < 12 ? keys[i - 4] : position[i - 12];
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        block[i] = start[i];
    GC_UNROLL
    for (int round = 0; round < 20; round++) {
        int slant = round % 2; /* columns, then diagonals */
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            chacha_quarter_round(block, i, 4 + (i + slant) % 4, 8 + (i + 2 * slant) % 4,
                                 12 + (i + 3 * slant) % 4);
    }
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        block[i] += start[i];
}

#ifdef GC_KEY_SCHEDULE

GC_DEVICE void cipher_expand_keys(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
                                  gc_u32 size, bool inverse, gc_tables tables)
{
    (void)inverse, (void)tables;
    for (gc_u32 i = 0; i < size / 4; i++)
        keys[i] = gc_load_le32(key + 4 * i);
}

#ifdef GC_HOST

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    cipher_expand_keys(schedule->keys, key, (gc_u32)size, inverse, schedule);
}

#endif
#endif
