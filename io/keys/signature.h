/* Signs and verifies arrays of short messages, with Ed25519 or with RSA and PKCS#1 v1.5. */
#ifndef GC_SIGNATURE_H
#define GC_SIGNATURE_H

#include "io/keys/ssh.h"
#include "kernels/engine/engine.h"

enum { GC_MAX_MESSAGE_SIZE = 384, GC_MAX_SIGNATURE_SIZE = GC_SSH_MAX_RSA_BITS / 8 };

enum gc_algorithm { GC_ED25519, GC_RSA_SHA2_512, GC_RSA_SHA2_256, GC_ALGORITHMS };

/* As SSH names them. */
extern const char *const gc_algorithm_names[GC_ALGORITHMS];

struct gc_signature {
    EVP_PKEY *key; /* of the algorithm's type; NULL if this item is to be passed over */
    enum gc_algorithm algorithm;
    bool valid;
    size_t message_size, size;
    uint8_t message[GC_MAX_MESSAGE_SIZE];
    uint8_t bytes[GC_MAX_SIGNATURE_SIZE]; /* for RSA, as long as the modulus */
};

/* Copies a signature into an item that has its key. False if its size does not suit that key. */
GC_CHECKED bool gc_signature_set(struct gc_signature *item, const uint8_t *bytes, size_t size);

/* Sets `bytes` and `size` in each item. All that have a key have the same key and algorithm. */
GC_CHECKED gc_status gc_signatures_make(struct gc_engine *engine, struct gc_signature *items,
                                        size_t count, bool keys_on_gpu);

/* Sets `valid` in each item. A wrong signature is no failure. */
GC_CHECKED gc_status gc_signatures_check(struct gc_engine *engine, struct gc_signature *items,
                                         size_t count);

#endif
