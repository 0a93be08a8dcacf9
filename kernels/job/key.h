/* A cipher, a direction, a key and an IV: all that the jobs of one stream share. */
#ifndef GC_KEY_H
#define GC_KEY_H

#include <stdint.h>

#include "kernels/catalogue/cipher.h"

enum gc_direction { GC_ENCRYPT, GC_DECRYPT };

/* How a stream under a key may be cut into jobs. */
struct gc_framing {
    size_t in_unit;  /* every job but the last takes a multiple of this */
    size_t out_unit; /* and gives this for each */
    bool chained;    /* the key keeps state: jobs run one at a time, in order, on the CPU */
    bool feeds_back; /* a job needs the ciphertext block before it */
};

struct gc_key;

/*
 * `secret` and `iv` have the cipher's sizes and are copied. `iv` may be NULL if the cipher takes
 * none, and for key wrap, which then uses its standard one. Keys are cheap, and unless chained, one
 * serves many threads at once.
 */
GC_CHECKED gc_status gc_key_create(struct gc_key **key, const struct gc_cipher *cipher,
                                   enum gc_direction direction, const uint8_t *secret,
                                   const uint8_t *iv);

/* Wipes the key, on devices too; so the engines that used it must be open. NULL is harmless. */
void gc_key_destroy(struct gc_key *key);

/* For a key that came through fork(): wipes this process's copy, and calls no driver. */
void gc_key_destroy_inherited(struct gc_key *key);

const struct gc_cipher *gc_key_cipher(const struct gc_key *key);
enum gc_direction gc_key_direction(const struct gc_key *key);
const struct gc_framing *gc_key_framing(const struct gc_key *key);

/*
 * The raw key and the IV under which a whole stream is one item of a batch. Under an AEAD the
 * stream must be a single chunk, and `iv` gets its nonce.
 */
void gc_key_as_item(const struct gc_key *key, uint8_t *secret, uint8_t *iv);

/* What `size` bytes that end the stream turn into, without padding. For key wrap, at most. */
uint64_t gc_key_output_size(const struct gc_key *key, uint64_t size);

#endif
