#include <string.h>

#include "tests/support/age_forge.h"
#include "tests/support/check.h"

static void the_known_identity_has_the_known_recipient(void)
{
    struct gc_age_key *key;
    char text[GC_AGE_IDENTITY_TEXT_SIZE];

    CHECK_OK(gc_age_key_from_bech32(&key, FORGE_IDENTITY, GC_AGE_IDENTITY));
    for (size_t i = 0; i < sizeof key->scalar; i++)
        CHECK(key->scalar[i] == 0x42);
    CHECK(strcmp(key->recipient, FORGE_RECIPIENT) == 0);
    gc_bech32_encode(text, GC_AGE_IDENTITY_PREFIX, key->scalar, sizeof key->scalar);
    CHECK(strcmp(text, FORGE_IDENTITY) == 0);
    gc_age_keys_free(key);
}

/* The strings are from BIP 173 and BIP 350. */
static void bech32_is_not_bech32m(void)
{
    uint8_t bytes[20];

    CHECK_OK(gc_bech32_decode(bytes, 0, "A", "A12UEL5L"));
    CHECK_OK(
        gc_bech32_decode(bytes, 20, "abcdef", "abcdef1qpzry9x8gf2tvdw0s3jn54khce6mua7lmqqqxw"));
    CHECK(bytes[0] == 0x00 && bytes[1] == 0x44 && bytes[19] == 0xdf);
    CHECK(gc_bech32_decode(bytes, 0, "a", "a1lqfn3a") == GC_ERR_FORMAT);
}

static void any_one_wrong_character_is_caught(void)
{
    uint8_t bytes[GC_AGE_KEY_SIZE];

    for (size_t at = 0; at < strlen(FORGE_RECIPIENT); at++) {
        for (int c = 0; c < 256; c++) {
            char text[] = FORGE_RECIPIENT;
            text[at] = (char)c;
            CONTEXT("%d at %zu", c, at);
            CHECK((gc_bech32_decode(bytes, sizeof bytes, "age", text) == GC_OK) ==
                  (c == FORGE_RECIPIENT[at]));
        }
    }
}

static void the_spare_bits_are_zero(void)
{
    /* The known recipient with one of them set, and its checksum made right again. */
    uint8_t bytes[GC_AGE_KEY_SIZE];
    CHECK(gc_bech32_decode(bytes, sizeof bytes, "age",
                           "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73epp9g8nq") ==
          GC_ERR_FORMAT);
    CHECK(strstr(gc_failure(), "spare bits"));
}

int main(void)
{
    RUN(the_known_identity_has_the_known_recipient);
    RUN(bech32_is_not_bech32m);
    RUN(any_one_wrong_character_is_caught);
    RUN(the_spare_bits_are_zero);
    return check_end();
}
