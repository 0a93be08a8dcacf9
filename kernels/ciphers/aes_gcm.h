/*
 * AES for GCM: the same rounds, and a schedule that also holds the powers of H. It is a module of
 * its own, so that OpenCL builds GCM's kernels only for those who use them.
 */
#define GC_GCM 1
#define GC_GROUP_SIZE 512

#include "kernels/ciphers/aes_rounds.h"

/* Where H^exponent lies among the keys, as an element of modes/ghash.h. */
#define GCM_MAX_EXPONENT 32
#define GCM_POWER(exponent) (60 + 4 * (exponent))

#ifdef GC_KEY_SCHEDULE

#include "kernels/modes/ghash.h"

static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
                          bool inverse)
{
    quad h = {{0}}, power = {{1u << 31}};

    aes_expand(schedule, key, size, inverse);
    cipher_encrypt(h.word, schedule->keys, schedule);
    h = ghash_swap(h);
    for (size_t exponent = 1; exponent <= GCM_MAX_EXPONENT; exponent++) {
        power = ghash_multiply(power, h);
        memcpy(schedule->keys + GCM_POWER(exponent), &power, sizeof power);
    }
    gc_wipe(&h, sizeof h);
    gc_wipe(&power, sizeof power);
}

#endif
