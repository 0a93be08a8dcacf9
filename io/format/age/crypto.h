/* libcrypto's primitives, with the parameters that age uses. All calls are thread-safe. */
#ifndef GC_AGE_CRYPTO_H
#define GC_AGE_CRYPTO_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

enum {
    GC_AGE_FILE_KEY_SIZE = 16,
    GC_AGE_WRAPPED_SIZE = 32, /* the file key and its tag */
    GC_AGE_WRAP_NONCE_SIZE = 12,
    GC_AGE_KEY_SIZE = 32,      /* of every other key, and of X25519's points and scalars */
    GC_AGE_MAX_SALT_SIZE = 64, /* a block of SHA-256 */
    GC_AGE_MAX_INFO_SIZE = 63,
};

extern const uint8_t gc_age_base_point[GC_AGE_KEY_SIZE];

GC_CHECKED gc_status gc_age_random(uint8_t *bytes, size_t size);

/* HMAC and HKDF, over SHA-256. */
GC_CHECKED gc_status gc_age_hmac(uint8_t mac[GC_AGE_KEY_SIZE], const uint8_t key[GC_AGE_KEY_SIZE],
                                 const void *text, size_t size);
GC_CHECKED gc_status gc_age_hkdf(uint8_t key[GC_AGE_KEY_SIZE], const void *secret,
                                 size_t secret_size, const void *salt, size_t salt_size,
                                 const char *info);

/* ChaCha20-Poly1305 under a key that is used once. Another key gives GC_ERR_NO_KEY. */
GC_CHECKED gc_status gc_age_wrap(uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                 const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                 const uint8_t key[GC_AGE_KEY_SIZE]);
GC_CHECKED gc_status gc_age_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                   const uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                   const uint8_t key[GC_AGE_KEY_SIZE]);

/* The same with a nonce other than zero, for HPKE. */
GC_CHECKED gc_status gc_age_wrap_with_nonce(uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                            const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                            const uint8_t key[GC_AGE_KEY_SIZE],
                                            const uint8_t nonce[GC_AGE_WRAP_NONCE_SIZE]);
GC_CHECKED gc_status gc_age_unwrap_with_nonce(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                              const uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                              const uint8_t key[GC_AGE_KEY_SIZE],
                                              const uint8_t nonce[GC_AGE_WRAP_NONCE_SIZE]);

/* X25519. `product` may be `point`. A product of zero is GC_ERR_FORMAT. */
GC_CHECKED gc_status gc_age_multiply(uint8_t product[GC_AGE_KEY_SIZE],
                                     const uint8_t scalar[GC_AGE_KEY_SIZE],
                                     const uint8_t point[GC_AGE_KEY_SIZE]);
GC_CHECKED gc_status gc_age_multiply_base(uint8_t product[GC_AGE_KEY_SIZE],
                                          const uint8_t scalar[GC_AGE_KEY_SIZE]);

/* Refuses a point of low order, which would make every shared secret zero. */
GC_CHECKED gc_status gc_age_check_point(const uint8_t point[GC_AGE_KEY_SIZE]);

#endif
