/* Bech32 (BIP 173) without its length limit, as age writes its keys. */
#ifndef GC_BECH32_H
#define GC_BECH32_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

/* The room for a prefix, the separator, `size` bytes, the checksum and a NUL. */
#define GC_BECH32_TEXT_SIZE(prefix, size) (sizeof(prefix) + 1 + ((size)*8 + 4) / 5 + 6)

/* The whole text takes the case of the prefix, which must start with a letter. */
void gc_bech32_encode(char *text, const char *prefix, const uint8_t *bytes, size_t size);

/* Takes only what gc_bech32_encode() makes of `size` bytes. A failure never repeats the text. */
GC_CHECKED gc_status gc_bech32_decode(uint8_t *bytes, size_t size, const char *prefix,
                                      const char *text);

/* The same for a text with any prefix and size, whose bytes are not wanted. */
GC_CHECKED gc_status gc_bech32_check(const char *text);

#endif
