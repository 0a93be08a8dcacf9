/* AES with tables, for the modes without a tag. */
#define GC_CACHES_COUNTER 1
#define GC_GROUP_SIZE 640

#include "kernels/ciphers/aes_rounds.h"

#ifdef GC_KEY_SCHEDULE

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    aes_expand(schedule, key, size, inverse);
}

#endif
