#ifndef GC_XOR_H
#define GC_XOR_H

#include <stddef.h>
#include <stdint.h>

/* `out` may be `a` or `b`. */
static inline void gc_xor(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t size)
{
    typedef uint8_t piece __attribute__((vector_size(16), aligned(1), may_alias));
    size_t at = 0;
    for (; size - at >= sizeof(piece); at += sizeof(piece))
        *(piece *)(out + at) = *(const piece *)(a + at) ^ *(const piece *)(b + at);
    typedef uint8_t half __attribute__((vector_size(8), aligned(1), may_alias));
    for (; size - at >= sizeof(half); at += sizeof(half))
        *(half *)(out + at) = *(const half *)(a + at) ^ *(const half *)(b + at);
    for (; at < size; at++)
        out[at] = a[at] ^ b[at];
}

#endif
