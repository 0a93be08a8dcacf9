/* KeyExpansion (FIPS 197, 5.2), for both forms of AES. Each brings its own SubWord. */

/* Returns the number of rounds. It takes constant time if `substitute` does. */
static size_t aes_expand_key(gc_u32 expanded[60], const uint8_t *key, size_t size,
                             gc_u32 (*substitute)(const uint8_t *sbox, gc_u32 word),
                             const uint8_t *sbox)
{
    size_t key_words = size / 4, rounds = key_words + 6;
    uint8_t round_constant = 1;

    for (size_t i = 0; i < key_words; i++)
        expanded[i] = gc_load_le32(key + 4 * i);
    for (size_t i = key_words; i < 4 * (rounds + 1); i++) {
        gc_u32 word = expanded[i - 1];
        if (i % key_words == 0) {
            word = substitute(sbox, gc_rotr(word, 8)) ^ round_constant;
            round_constant = gc_field_multiply(round_constant, 2, AES_MODULUS);
        } else if (key_words == 8 && i % 8 == 4) {
            word = substitute(sbox, word);
        }
        expanded[i] = expanded[i - key_words] ^ word;
    }
    return rounds;
}
