/*
 * What a cipher's file provides. It is included after dialect.h and tables.h, one to a program.
 *
 *   GC_BLOCK_WORDS  the block, in little-endian words
 *   GC_BUNDLE        how many blocks one call takes, one after another
 *   GC_KEY_WORDS    how many of the schedule's keys the rounds read
 *   GC_USES_TABLES  whether they read its tables
 *   GC_GROUP_SIZE   the threads in a GPU work-group, which bounds the registers of each
 *
 * It may also define GC_CACHES_COUNTER or GC_GCM, which select kernels that only AES can use.
 *
 *   GC_DEVICE void cipher_encrypt(gc_word *block, gc_keys keys, gc_tables tables);
 *   GC_DEVICE void cipher_decrypt(gc_word *block, gc_keys keys, gc_tables tables);
 *
 * (a stream cipher, with its block of 16 words, has cipher_keystream() in their place)
 * and, where GC_KEY_SCHEDULE is defined in scalar host C, this, which fills a zeroed schedule for
 * cipher_decrypt() if `inverse`, else for cipher_encrypt():
 *
 *   static void cipher_expand(struct gc_schedule *schedule, const uint8_t *key, size_t size,
 *                             bool inverse);
 *
 * A cipher whose tables do not depend on the key writes the rest of that in the dialect, so that a
 * GPU can expand the keys of a batch. It always gets the tables of cipher_encrypt(), and may keep
 * its working values after the keys:
 *
 *   GC_DEVICE void cipher_expand_keys(GC_GLOBAL gc_u32 *keys, GC_GLOBAL const unsigned char *key,
 *                                     gc_u32 size, bool inverse, gc_tables tables);
 *
 * CUDA keeps up to GC_REGISTER_KEY_WORDS keys in registers, so rounds that have no more must index
 * them by constants. Longer schedules sit in shared memory, and may be indexed in any way. So does
 * that of a cipher that defines GC_SHORT_OF_REGISTERS.
 */
#ifndef GC_SCHEDULE_H
#define GC_SCHEDULE_H

#include "kernels/ciphers/dialect.h"

#define GC_MAX_KEY_WORDS 512
#define GC_REGISTER_KEY_WORDS 72

/* How many copies of the tables a GPU keeps, and the bytes that they take. See tables.h. */
#define GC_WIDE_COPIES 32
#define GC_NARROW_COPIES 8
#define GC_TABLES_SIZE(copies) (4096u * (copies))

struct gc_schedule {
    gc_u32 keys[GC_MAX_KEY_WORDS];
    gc_u32 tables[4][256];
};

GC_DEVICE gc_u32 gc_load_le32(GC_GLOBAL const unsigned char *bytes)
{
    return bytes[0] | (gc_u32)bytes[1] << 8 | (gc_u32)bytes[2] << 16 | (gc_u32)bytes[3] << 24;
}

#ifdef GC_HOST
/* A product in GF(2^8). It takes the same time for all factors. */
static inline uint8_t gc_field_multiply(uint8_t a, uint8_t b, gc_u32 modulus)
{
    gc_u32 product = 0;
    for (int bit = 7; bit >= 0; bit--)
        product = product << 1 ^ (modulus & -(product >> 7)) ^ (a & -((gc_u32)b >> bit & 1));
    return (uint8_t)product;
}
#endif

#endif
