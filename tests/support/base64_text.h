/* Base64 text from nettle, the reference for our filters. */
#ifndef GC_TESTS_BASE64_TEXT_H
#define GC_TESTS_BASE64_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* A string to free(): `before`, lines of `width` characters that each end in `end`, and `after`. */
char *base64_text(const char *before, const uint8_t *bytes, size_t size, size_t width,
                  const char *end, const char *after);

#endif
