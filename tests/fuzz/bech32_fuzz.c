#include "io/keys/bech32.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"

enum { MAX_SIZE = 64 };

/* Whatever is taken has one spelling. */
static void decode(const char *prefix, const char *text)
{
    size_t overhead = strlen(prefix) + 7, length = strlen(text);
    size_t size = length > overhead ? (length - overhead) * 5 / 8 % (MAX_SIZE + 1) : 0;
    uint8_t *bytes = malloc(size + !size);
    char again[GC_BECH32_TEXT_SIZE("AGE-SECRET-KEY-", MAX_SIZE)];

    REQUIRE(bytes);
    if (gc_bech32_decode(bytes, size, prefix, text) == GC_OK) {
        gc_bech32_encode(again, prefix, bytes, size);
        REQUIRE(strcmp(again, text) == 0);
    }
    REQUIRE(gc_bech32_check(text) != GC_OK || strchr(text, '1'));
    free(bytes);
}

/* The fuzzer would seldom find a right checksum by itself. */
static void encode(const char *prefix, const uint8_t *data, size_t size)
{
    char text[GC_BECH32_TEXT_SIZE("AGE-SECRET-KEY-", MAX_SIZE)];
    uint8_t again[MAX_SIZE];

    gc_bech32_encode(text, prefix, data, size);
    REQUIRE(gc_bech32_decode(again, size, prefix, text) == GC_OK);
    REQUIRE(memcmp(again, data, size) == 0 && gc_bech32_check(text) == GC_OK);
    if (size >= 2 && data[1] != 0) {
        text[data[0] % strlen(text)] ^= (char)data[1];
        REQUIRE(gc_bech32_decode(again, size, prefix, text) == GC_ERR_FORMAT);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *prefix = size > 0 && data[0] == 'A' ? "AGE-SECRET-KEY-" : "age";
    char *text = strndup((const char *)data, size);

    REQUIRE(text);
    decode(prefix, text);
    encode(prefix, data, size % (MAX_SIZE + 1));
    free(text);
    return 0;
}
