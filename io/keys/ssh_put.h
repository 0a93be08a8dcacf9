/* Writing the data types of RFC 4251, section 5. Each returns the end of what it wrote. */
#ifndef GC_SSH_PUT_H
#define GC_SSH_PUT_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint8_t *gc_put_number(uint8_t *at, size_t number)
{
    uint32_t big_endian = htobe32((uint32_t)number);
    return mempcpy(at, &big_endian, sizeof big_endian);
}

static inline uint8_t *gc_put_string(uint8_t *at, const void *bytes, size_t size)
{
    return mempcpy(gc_put_number(at, size), bytes, size);
}

static inline uint8_t *gc_put_text(uint8_t *at, const char *text)
{
    return gc_put_string(at, text, strlen(text));
}

#endif
