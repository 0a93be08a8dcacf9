#include "io/pipeline/padding.h"

#include <string.h>

void gc_padding_add(uint8_t *block, size_t block_size, size_t used)
{
    memset(block + used, (int)(block_size - used), block_size - used);
}

/* All ones if a < b, for values below 2^31. */
static uint32_t mask_if_less(uint32_t a, uint32_t b)
{
    return -((a - b) >> 31);
}

size_t gc_padding_size(const uint8_t *block, size_t block_size)
{
    uint32_t size = block[block_size - 1];
    uint32_t wrong = mask_if_less((uint32_t)block_size, size) & 1;
    for (uint32_t i = 0; i < block_size; i++)
        wrong |= mask_if_less(i, size) & (block[block_size - 1 - i] ^ size);
    return size & mask_if_less(wrong, 1);
}
