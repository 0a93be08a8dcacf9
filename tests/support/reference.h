/* What a cipher should give, by code that we did not write: nettle, or else libcrypto. */
#ifndef GC_TESTS_REFERENCE_H
#define GC_TESTS_REFERENCE_H

#include "kernels/job/key.h"

/* Encrypts a whole stream, without padding. Returns the size of the output. */
size_t reference_encrypt(const struct gc_cipher *cipher, const uint8_t *key, const uint8_t *iv,
                         uint8_t *out, const uint8_t *in, size_t size);

/* Seals chunks that begin with number `first`, and end the stream if `last`. age has no
 * `base_nonce`. */
size_t reference_seal(const struct gc_aead *aead, const uint8_t *key, const uint8_t *base_nonce,
                      uint64_t first, bool last, uint8_t *out, const uint8_t *in, size_t size);

#endif
