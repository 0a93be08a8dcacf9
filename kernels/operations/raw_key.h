/* libcrypto's objects for the keys of Curve25519, made at the least cost for each key. */
#ifndef GC_RAW_KEY_H
#define GC_RAW_KEY_H

#include <openssl/types.h>
#include <stdint.h>

/* For one thread, and any number of keys of the type "X25519" or "ED25519". NULL on failure. */
EVP_PKEY_CTX *gc_raw_key_importer(const char *type);

/*
 * Either half may be NULL. libcrypto computes a missing public half, which costs as much as using
 * the key, and trusts one that is given. Returns NULL on failure, or if the importer is NULL.
 */
EVP_PKEY *gc_raw_key_import(EVP_PKEY_CTX *importer, const uint8_t *private_half,
                            const uint8_t *public_half);

#endif
