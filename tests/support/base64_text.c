#include "tests/support/base64_text.h"

#include <stdio.h>
#include <stdlib.h>

#include <nettle/base64.h>

#include "kernels/base/numbers.h"

char *base64_text(const char *before, const uint8_t *bytes, size_t size, size_t width,
                  const char *end, const char *after)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(size), unused;
    char *digits = malloc(length + 1), *text;
    FILE *stream = open_memstream(&text, &unused);
    if (!digits || !stream)
        abort();

    base64_encode_raw(digits, size, bytes);
    fputs(before, stream);
    for (size_t at = 0; at < length; at += width) {
        fwrite(digits + at, 1, gc_min(width, length - at), stream);
        fputs(end, stream);
    }
    fputs(after, stream);
    if (fclose(stream) != 0)
        abort();
    free(digits);
    return text;
}
