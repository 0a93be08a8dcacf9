#include "io/filter/armor.h"

#include <ctype.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/base64_text.h"

/* Armor has one spelling, but for CRLF, indentation and the whitespace around it. */
static void require_canonical(const struct memory_sink *result, const uint8_t *data, size_t size)
{
    char *wanted = base64_text("-----BEGIN AGE ENCRYPTED FILE-----\n", result->bytes, result->size,
                               64, "\n", "-----END AGE ENCRYPTED FILE-----");
    size_t at = 0;

    while (at < size && isspace(data[at]))
        at++;
    for (const char *c = wanted; *c; c++, at++) {
        while (c > wanted && c[-1] == '\n' && at < size && isblank(data[at]))
            at++;
        at += *c == '\n' && at < size && data[at] == '\r';
        REQUIRE(at < size && data[at] == (uint8_t)*c);
    }
    for (; at < size; at++)
        REQUIRE(isspace(data[at]));
    free(wanted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_source memory;
    struct gc_source *source = memory_source_open(&memory, data, size, 4096);
    struct memory_sink result;
    bool armored;

    REQUIRE(gc_armor_detect(source, &armored) == GC_OK);
    gc_source_destroy(source);

    if (fuzz_decode(&result, gc_armor_push_decoder, data, size)) {
        REQUIRE(armored);
        require_canonical(&result, data, size);
    }
    gc_sink_destroy(&result.sink);
    return 0;
}
