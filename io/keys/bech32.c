#include "io/keys/bech32.h"

#include <ctype.h>
#include <string.h>

#include "kernels/base/numbers.h"

enum { CHECKSUM_LENGTH = 6 };

static const char *alphabet_for(const char *prefix)
{
    return isupper((unsigned char)*prefix) ? "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"
                                           : "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
}

static const char *case_of(const char *prefix)
{
    return isupper((unsigned char)*prefix) ? "upper" : "lower";
}

static uint32_t absorb(uint32_t checksum, uint32_t digit)
{
    static const uint32_t generators[5] = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                           0x2a1462b3};
    uint32_t next = (checksum & 0x1ffffff) << 5 ^ digit;
    for (unsigned i = 0; i < 5; i++)
        next ^= generators[i] & -(checksum >> (25 + i) & 1);
    return next;
}

/* Not tolower(), which leaves 'I' as it is in a Turkish locale. */
static uint32_t lower(char c)
{
    return (uint8_t)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static uint32_t absorb_prefix(const char *prefix, size_t length)
{
    uint32_t checksum = 1;
    for (size_t i = 0; i < length; i++)
        checksum = absorb(checksum, lower(prefix[i]) >> 5);
    checksum = absorb(checksum, 0);
    for (size_t i = 0; i < length; i++)
        checksum = absorb(checksum, lower(prefix[i]) & 31);
    return checksum;
}

/* The five bits from `bit` on, with zeros past the end. */
static uint32_t digit_at(const uint8_t *bytes, size_t size, size_t bit)
{
    uint32_t pair = (uint32_t)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
    return pair >> (11 - bit % 8) & 31;
}

void gc_bech32_encode(char *text, const char *prefix, const uint8_t *bytes, size_t size)
{
    const char *alphabet = alphabet_for(prefix);
    uint32_t checksum = absorb_prefix(prefix, strlen(prefix));

    text = stpcpy(stpcpy(text, prefix), "1");
    for (size_t bit = 0; bit < 8 * size; bit += 5) {
        uint32_t digit = digit_at(bytes, size, bit);
        checksum = absorb(checksum, digit);
        *text++ = alphabet[digit];
    }
    for (int i = 1; i <= CHECKSUM_LENGTH; i++)
        checksum = absorb(checksum, i == CHECKSUM_LENGTH);
    for (int i = 1; i <= CHECKSUM_LENGTH; i++)
        *text++ = alphabet[checksum >> 5 * (CHECKSUM_LENGTH - i) & 31];
    *text = '\0';
}

/* The text has room for its checksum. `bytes` may be NULL. */
static gc_status read_digits(uint8_t *bytes, const char *text, size_t prefix_length)
{
    const char *alphabet = alphabet_for(text);
    uint32_t checksum = absorb_prefix(text, prefix_length), pending = 0, pending_bits = 0;

    for (size_t at = prefix_length + 1, length = strlen(text); at < length; at++) {
        const char *found = strchr(alphabet, text[at]);
        if (!found)
            return gc_fail(GC_ERR_FORMAT, "character %zu is not %s-case Bech32", at + 1,
                           case_of(text));
        uint32_t digit = (uint32_t)(found - alphabet);
        checksum = absorb(checksum, digit);
        if (at >= length - CHECKSUM_LENGTH)
            continue;
        pending = pending << 5 | digit;
        pending_bits += 5;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            if (bytes)
                *bytes++ = (uint8_t)(pending >> pending_bits);
            pending &= (1u << pending_bits) - 1;
        }
    }
    if (checksum != 1)
        return gc_fail(GC_ERR_FORMAT, "its checksum is wrong, so it was mistyped or damaged");
    return pending ? gc_fail(GC_ERR_FORMAT, "its spare bits are not zero") : GC_OK;
}

gc_status gc_bech32_decode(uint8_t *bytes, size_t size, const char *prefix, const char *text)
{
    size_t prefix_length = strlen(prefix);
    size_t length = prefix_length + 1 + gc_units(8 * size, 5) + CHECKSUM_LENGTH;

    if (strncmp(text, prefix, prefix_length) != 0 || text[prefix_length] != '1')
        return gc_fail(GC_ERR_FORMAT, "it must start with %s1, in %s case", prefix,
                       case_of(prefix));
    if (strlen(text) != length)
        return gc_fail(GC_ERR_FORMAT, "it has %zu characters, not %zu", strlen(text), length);
    return read_digits(bytes, text, prefix_length);
}

gc_status gc_bech32_check(const char *text)
{
    const char *separator = strrchr(text, '1');

    if (!separator || strlen(separator + 1) < CHECKSUM_LENGTH)
        return gc_fail(GC_ERR_FORMAT, "it is too short, so it was mistyped or damaged");
    return read_digits(NULL, text, (size_t)(separator - text));
}
