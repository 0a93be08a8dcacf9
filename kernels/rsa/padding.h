/* The encodings of RFC 8017, for numbers that go to a GPU. The hashes are libcrypto's. */
#ifndef GC_RSA_PADDING_H
#define GC_RSA_PADDING_H

#include <openssl/evp.h>

#include "kernels/rsa/schemes.h"

/* Serves one thread. A function below that returns a bool fails only if libcrypto does. */
struct gc_padder {
    size_t size; /* of the modulus, and so of each `encoded` */
    enum gc_rsa_hash hash;
    EVP_MD_CTX *context;
    uint8_t label_digest[EVP_MAX_MD_SIZE];
};

/* Close it even if this fails. */
GC_CHECKED bool gc_padder_open(struct gc_padder *padder, size_t size, enum gc_rsa_hash hash,
                               struct gc_bytes label);
void gc_padder_close(struct gc_padder *padder);

/* What the modulus must hold beside the message. */
size_t gc_oaep_overhead(enum gc_rsa_hash hash);

/* `random` has as many bytes as a digest, and serves once. */
GC_CHECKED bool gc_oaep_encode(struct gc_padder *padder, uint8_t *encoded, struct gc_bytes message,
                               const uint8_t *random);

/*
 * Unmasks in place, and gives the place where the message starts; or 0 if the encoding is wrong, or
 * the message longer than `room`. No branch or address depends on the bytes, since a hint of which
 * check failed would let an attacker decrypt (Manger, 2001).
 */
GC_CHECKED bool gc_oaep_decode(struct gc_padder *padder, size_t *start, uint8_t *encoded,
                               size_t room);

size_t gc_pkcs1_least_size(enum gc_rsa_hash hash);

/* Verifying encodes too, and compares: nothing that a signer wrote is parsed. */
GC_CHECKED bool gc_pkcs1_encode(struct gc_padder *padder, uint8_t *encoded,
                                struct gc_bytes message);

#endif
