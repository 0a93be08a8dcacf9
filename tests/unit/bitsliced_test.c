/* The bitsliced S-box circuits against the definition in FIPS 197, section 5.1.1. */
#include <string.h>

#include "kernels/ciphers/aes_bitsliced_sbox.h"
#include "kernels/ciphers/schedule.h"
#include "tests/support/check.h"

enum { MODULUS = 0x11b, SBOX_CONSTANT = 0x63 };

static uint8_t sbox(uint8_t x)
{
    unsigned inverse = 0, result = 0;
    for (unsigned y = 1; y < 256; y++)
        if (gc_field_multiply(x, (uint8_t)y, MODULUS) == 1)
            inverse = y;
    for (int turn = 0; turn < 5; turn++)
        result ^= inverse << turn | inverse >> (8 - turn);
    return (uint8_t)(result ^ SBOX_CONSTANT);
}

/* The same byte at all 32 places. */
static void slice(gc_word bits[8], unsigned byte)
{
    for (int i = 0; i < 8; i++)
        bits[i] = -(byte >> i & 1);
}

static bool holds(const gc_word bits[8], unsigned byte)
{
    gc_word expected[8];
    slice(expected, byte);
    return memcmp(bits, expected, sizeof expected) == 0;
}

static void the_definition_gives_the_example_in_the_standard(void)
{
    CHECK(sbox(0x53) == 0xed);
}

static void the_circuit_is_the_sbox(void)
{
    for (unsigned x = 0; x < 256; x++) {
        gc_word bits[8];
        CONTEXT("byte %02x", x);
        slice(bits, x);
        aes_sbox(bits);
        CHECK(holds(bits, sbox((uint8_t)x) ^ SBOX_CONSTANT));
    }
}

static void the_inverse_circuit_is_the_inverse_sbox(void)
{
    for (unsigned x = 0; x < 256; x++) {
        gc_word bits[8];
        CONTEXT("byte %02x", x);
        slice(bits, sbox((uint8_t)x) ^ SBOX_CONSTANT);
        aes_inverse_sbox(bits);
        CHECK(holds(bits, x));
    }
}

int main(void)
{
    RUN(the_definition_gives_the_example_in_the_standard);
    RUN(the_circuit_is_the_sbox);
    RUN(the_inverse_circuit_is_the_inverse_sbox);
    return check_end();
}
