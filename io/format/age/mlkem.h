/*
 * ML-KEM-768 (FIPS 203), which libcrypto has from 3.5 on. It is looked up by name at run time, so
 * one build serves with any version. The caller frees *key whatever the result.
 */
#ifndef GC_AGE_MLKEM_H
#define GC_AGE_MLKEM_H

#include <openssl/types.h>

#include "io/format/age/crypto.h"

enum { GC_MLKEM_SEED_SIZE = 64, GC_MLKEM_PUBLIC_SIZE = 1184, GC_MLKEM_CIPHERTEXT_SIZE = 1088 };

#define GC_MLKEM_NEED "a post-quantum key needs the libcrypto of OpenSSL 3.5 or later"

bool gc_mlkem_is_available(void);

GC_CHECKED gc_status gc_mlkem_from_public(EVP_PKEY **key,
                                          const uint8_t bytes[GC_MLKEM_PUBLIC_SIZE]);
GC_CHECKED gc_status gc_mlkem_from_seed(EVP_PKEY **key, uint8_t public_bytes[GC_MLKEM_PUBLIC_SIZE],
                                        const uint8_t seed[GC_MLKEM_SEED_SIZE]);

/* A ciphertext for another key gives a wrong secret, not a failure. */
GC_CHECKED gc_status gc_mlkem_encapsulate(uint8_t secret[GC_AGE_KEY_SIZE],
                                          uint8_t ciphertext[GC_MLKEM_CIPHERTEXT_SIZE],
                                          EVP_PKEY *key);
GC_CHECKED gc_status gc_mlkem_decapsulate(uint8_t secret[GC_AGE_KEY_SIZE],
                                          const uint8_t ciphertext[GC_MLKEM_CIPHERTEXT_SIZE],
                                          EVP_PKEY *key);

#endif
