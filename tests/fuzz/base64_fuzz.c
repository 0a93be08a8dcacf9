#include "io/filter/base64/base64.h"

#include <ctype.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/base64_text.h"

/* The bytes must be those of one unbroken stretch of the text. The last digit has spare bits. */
static void require_nothing_invented(const struct memory_sink *result, const uint8_t *data,
                                     size_t size)
{
    char *wanted = base64_text("", result->bytes, result->size, SIZE_MAX / 2, "", "");
    char *text = malloc(size + 1);
    size_t length = 0;

    REQUIRE(text);
    for (size_t i = 0; i < size; i++)
        if (!isspace(data[i]))
            text[length++] = (char)data[i];
    REQUIRE(memmem(text, length, wanted, result->size * 4 / 3));
    free(text);
    free(wanted);
}

static void require_round_trip(const uint8_t *data, size_t size)
{
    struct memory_sink result;
    char *text = base64_text("", data, size, size % 2 ? 64 : 76, "\n", "");

    REQUIRE(memory_decode(&result, gc_base64_push_decoder, text, strlen(text), 4096) == GC_OK);
    REQUIRE(memory_holds(&result, data, size));
    gc_sink_destroy(&result.sink);
    free(text);
}

static void require_one_spelling(const uint8_t *data, size_t size, enum gc_base64_padding padding)
{
    uint8_t bytes[100];
    char text[GC_BASE64_TEXT_SIZE(sizeof bytes)];
    size_t got;

    if (gc_base64_decode(bytes, sizeof bytes, &got, (const char *)data, size, padding))
        REQUIRE(gc_base64_encode(text, bytes, got, padding) == size &&
                memcmp(text, data, size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_sink result;

    (void)fuzz_decode(&result, gc_base64_push_decoder, data, size);
    require_nothing_invented(&result, data, size);
    gc_sink_destroy(&result.sink);

    require_round_trip(data, size);
    require_one_spelling(data, size, GC_BASE64_PADDED);
    require_one_spelling(data, size, GC_BASE64_UNPADDED);
    return 0;
}
