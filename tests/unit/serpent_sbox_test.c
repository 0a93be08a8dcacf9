/* Serpent's circuits against the tables of its specification. */
#include "kernels/ciphers/tables.h"
#include "tests/support/check.h"

#include "kernels/ciphers/serpent.h"

static const uint8_t sboxes[8][16] = {
    {3, 8, 15, 1, 10, 6, 5, 11, 14, 13, 4, 2, 7, 0, 9, 12},
    {15, 12, 2, 7, 9, 0, 5, 10, 1, 11, 14, 8, 6, 13, 3, 4},
    {8, 6, 7, 9, 3, 12, 10, 15, 13, 1, 14, 4, 0, 11, 5, 2},
    {0, 15, 11, 8, 12, 9, 6, 3, 13, 1, 2, 4, 10, 7, 5, 14},
    {1, 15, 8, 3, 12, 0, 11, 6, 2, 5, 4, 10, 9, 14, 7, 13},
    {15, 5, 2, 11, 4, 10, 9, 12, 0, 3, 14, 8, 13, 6, 7, 1},
    {7, 2, 12, 5, 8, 4, 6, 11, 14, 9, 1, 15, 13, 3, 10, 0},
    {1, 13, 15, 0, 14, 8, 2, 11, 7, 4, 12, 10, 9, 3, 5, 6},
};

static gc_word bit_everywhere(int nibble, int bit)
{
    return nibble >> bit & 1 ? UINT32_MAX : 0;
}

static void check_entry(int box, bool inverse, int in, int out)
{
    gc_word x[4];

    CONTEXT("S-box %d, input %d", box, in);
    for (int bit = 0; bit < 4; bit++)
        x[bit] = bit_everywhere(in, bit);
    serpent_substitute(x, box, inverse);
    for (int bit = 0; bit < 4; bit++)
        CHECK(x[bit] == bit_everywhere(out, bit));
}

static int preimage_of_zero(int box)
{
    int x = 0;
    while (sboxes[box][x] != 0)
        x++;
    return x;
}

static void circuits_give_their_tables_less_the_entry_for_zero(void)
{
    for (int box = 0; box < 8; box++)
        for (int x = 0; x < 16; x++)
            check_entry(box, false, x, sboxes[box][x] ^ sboxes[box][0]);
}

static void inverse_circuits_give_the_inverse_tables_likewise(void)
{
    for (int box = 0; box < 8; box++)
        for (int x = 0; x < 16; x++)
            check_entry(box, true, sboxes[box][x], x ^ preimage_of_zero(box));
}

int main(void)
{
    RUN(circuits_give_their_tables_less_the_entry_for_zero);
    RUN(inverse_circuits_give_the_inverse_tables_likewise);
    return check_end();
}
