/* KeyExpansion (FIPS 197, 5.2), for both forms of AES. Each first defines its aes_substitute(). */

/* Multiplies each byte by x. */
GC_DEVICE gc_u32 aes_double_bytes(gc_u32 word)
{
    return (word & 0x7f7f7f7f) << 1 ^ (word >> 7 & 0x01010101) * (AES_MODULUS & 0xff);
}

/* Returns the number of rounds. It takes constant time if aes_substitute() does. */
GC_DEVICE gc_u32 aes_expand_key(GC_GLOBAL gc_u32 *expanded, GC_GLOBAL const unsigned char *key,
                                gc_u32 size, gc_tables tables)
{
    gc_u32 key_words = size / 4, rounds = key_words + 6, round_constant = 1, word = 0;

    for (gc_u32 i = 0; i < key_words; i++)
        expanded[i] = word = gc_load_le32(key + 4 * i);
    GC_ROLLED
    for (gc_u32 i = key_words; i < 4 * (rounds + 1); i++) {
        if (i % key_words == 0) {
            word = aes_substitute(tables, gc_rotr(word, 8)) ^ round_constant;
            round_constant = aes_double_bytes(round_constant);
        } else if (key_words == 8 && i % 8 == 4) {
            word = aes_substitute(tables, word);
        }
        expanded[i] = word ^= expanded[i - key_words];
    }
    return rounds;
}
