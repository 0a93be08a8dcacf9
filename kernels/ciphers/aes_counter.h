/*
 * Encrypting blocks that differ only in one byte of their last word, as neighbouring counters do.
 * That byte reaches one lookup of round 1 and four of round 2, so the other 27 are made once. This
 * is known as counter-mode caching.
 *
 * `byte` is the place in the block of the byte that varies: a constant from 12 to 15.
 */
struct aes_counter_cache {
    gc_word column;   /* the one that the byte enters in round 1, without the byte's term */
    gc_word state[4]; /* after round 2, without that column's terms */
};

/* The entry of table `row` for that byte of `word`. The tables are rotations of one another. */
GC_DEVICE gc_word aes_term(gc_tables tables, gc_word word, gc_u32 row)
{
    return gc_rotl(gc_lookup_first(tables, word, row), 8 * (row - GC_FIRST_TABLE(tables)));
}

/* Adds to `state`, or takes from it, what column `index` gives the next round. */
GC_DEVICE void aes_spread_column(gc_word state[4], gc_word column, gc_u32 index, gc_tables tables)
{
    GC_UNROLL
    for (gc_u32 row = 0; row < 4; row++)
        state[(index - row) % 4] ^= aes_term(tables, column, row);
}

GC_DEVICE struct aes_counter_cache aes_counter_prepare(const gc_word block[4], gc_u32 byte,
                                                       GC_CONSTANT struct gc_schedule *schedule,
                                                       gc_tables tables)
{
    struct aes_counter_cache cache;
    gc_keys keys = schedule->keys;

#ifdef __CUDACC__
    /* Loads these keys anew each time. Held, they would spill to memory that we cannot wipe. */
    __asm__ volatile("" : "+l"(keys));
#endif
    GC_UNROLL
    for (int i = 0; i < 4; i++)
        cache.state[i] = block[i] ^ keys[i];
    aes_round(cache.state, keys + 4, tables, 1, false);
    gc_word column = cache.state[15 - byte];
    aes_round(cache.state, keys + 8, tables, 1, false);

    cache.column = column ^ aes_term(tables, block[3] ^ keys[3], byte - 12);
    aes_spread_column(cache.state, column, 15 - byte, tables);
    return cache;
}

/* Of `last_word`, only the byte that varies is read. */
GC_DEVICE void aes_counter_encrypt(gc_word result[4], struct aes_counter_cache cache,
                                   gc_word last_word, gc_u32 byte, gc_keys keys, gc_tables tables)
{
    gc_word column = cache.column ^ aes_term(tables, last_word ^ keys[3], byte - 12);

    GC_UNROLL
    for (int i = 0; i < 4; i++)
        result[i] = cache.state[i];
    aes_spread_column(result, column, 15 - byte, tables);
    aes_later_rounds(result, keys, tables, 1);
}
