/* What a cipher should give, by code that we did not write: nettle, or else libcrypto. */
#ifndef GC_TESTS_REFERENCE_H
#define GC_TESTS_REFERENCE_H

#include "kernels/job/key.h"

/* Encrypts a whole stream, without padding. Returns the size of the output. */
size_t reference_encrypt(const struct gc_cipher *cipher, const uint8_t *key, const uint8_t *iv,
                         uint8_t *out, const uint8_t *in, size_t size);

/* Seals chunks that begin with number `first`. The final one is marked if `last`. */
size_t reference_seal(const uint8_t *key, uint64_t first, bool last, uint8_t *out,
                      const uint8_t *in, size_t size);

/* One ChaCha20-Poly1305 message and its tag. Returns the size of both. */
size_t reference_seal_chunk(const uint8_t *key, const uint8_t nonce[12], uint8_t *out,
                            const uint8_t *in, size_t size);

#endif
