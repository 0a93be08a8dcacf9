#include "io/filter/base64/base64.h"

#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

size_t gc_base64_encode(char *text, const uint8_t *bytes, size_t size,
                        enum gc_base64_padding padding)
{
    size_t length = (size_t)EVP_EncodeBlock((uint8_t *)text, bytes, (int)size);
    if (padding == GC_BASE64_UNPADDED)
        length = gc_units(4 * size, 3);
    text[length] = '\0';
    return length;
}

/*
 * EVP_DecodeBlock() passes over blanks, takes '=' anywhere and ignores spare bits. Encoding its
 * result again exposes all three.
 */
static bool decode_group(uint8_t *bytes, size_t size, const char *text, size_t length,
                         enum gc_base64_padding padding)
{
    uint8_t digits[] = {'=', '=', '=', '='}, decoded[3] = {0};
    char again[GC_BASE64_TEXT_SIZE(3)];

    memcpy(digits, text, length);
    bool canonical = EVP_DecodeBlock(decoded, digits, sizeof digits) > 0 &&
                     gc_base64_encode(again, decoded, size, padding) == length &&
                     memcmp(again, text, length) == 0;
    if (canonical)
        memcpy(bytes, decoded, size);
    gc_wipe(digits, sizeof digits);
    gc_wipe(decoded, sizeof decoded);
    gc_wipe(again, sizeof again);
    return canonical;
}

bool gc_base64_decode(uint8_t *bytes, size_t capacity, size_t *size, const char *text,
                      size_t length, enum gc_base64_padding padding)
{
    size_t digits = length;
    while (digits > 0 && text[digits - 1] == '=')
        digits--;
    *size = digits * 3 / 4;
    if (*size > capacity || gc_units(*size, 3) != gc_units(length, 4))
        return false;

    for (size_t in = 0, out = 0; in < length; in += 4, out += 3)
        if (!decode_group(bytes + out, gc_min(*size - out, 3), text + in, gc_min(length - in, 4),
                          padding))
            return false;
    return true;
}
