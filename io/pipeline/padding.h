/* PKCS#7: the last block ends in n bytes of value n, from 1 to the block size. */
#ifndef GC_PADDING_H
#define GC_PADDING_H

#include <stddef.h>
#include <stdint.h>

/* Fills a block that holds `used` bytes, fewer than its size. */
void gc_padding_add(uint8_t *block, size_t block_size, size_t used);

/* How many bytes of the block are padding; 0 if it is wrong. The time does not depend on them. */
size_t gc_padding_size(const uint8_t *block, size_t block_size);

#endif
