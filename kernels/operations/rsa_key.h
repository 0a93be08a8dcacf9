/* RSA keys, between libcrypto's form and the kernels'. */
#ifndef GC_RSA_KEY_H
#define GC_RSA_KEY_H

#include <openssl/types.h>

#include "kernels/job/operation.h"
#include "kernels/pubkey/rsa_columns.h"

/* A public key has the first two. */
enum gc_rsa_part {
    GC_RSA_N,
    GC_RSA_E,
    GC_RSA_D,
    GC_RSA_Q_INVERSE,
    GC_RSA_P,
    GC_RSA_Q,
    GC_RSA_D_MOD_P,
    GC_RSA_D_MOD_Q,
    GC_RSA_PARTS
};

/* Takes the parts before the first NULL, and trusts them. */
GC_CHECKED gc_status gc_rsa_key_assemble(EVP_PKEY **key, BIGNUM *const parts[GC_RSA_PARTS]);

/* For keys that are no secret, in samples and tests: this does not take constant time. */
GC_CHECKED gc_status gc_rsa_key_of_primes(EVP_PKEY **key, const BIGNUM *p, const BIGNUM *q,
                                          uint64_t exponent);

/*
 * Each picks the raw operation for a key, and fills in its key column. The operation is NULL if no
 * kernel fits: above 4096 bits, with a public exponent above 64 bits, or without exactly two primes
 * of at most 2048 bits.
 */
GC_CHECKED gc_status gc_rsa_key_export_public(const struct gc_operation **operation,
                                              struct gc_rsa_public_key *to, const EVP_PKEY *key);
GC_CHECKED gc_status gc_rsa_key_export_private(const struct gc_operation **operation,
                                               struct gc_rsa_private_key *to, const EVP_PKEY *key);

/* Roughly the seconds that one core takes to use the key once. */
double gc_rsa_key_cost(const EVP_PKEY *key, bool privately);

#endif
