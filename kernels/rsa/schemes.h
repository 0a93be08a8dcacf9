/*
 * RSA's schemes (RFC 8017) as operations, which gc_engine_run_batch() takes like any other:
 *
 *     struct gc_batch batch = {&gc_operation_rsa_decrypt, count, passed, .key = pair,
 *         .parameters = {GC_RSA_SHA256}, .keys_on_gpu = allowed, .columns = {
 *             [GC_RSA_NUMBER] = {.data = bodies, .size = modulus_size},
 *             [GC_RSA_LABEL] = {.data = label, .size = label_size, .shared = true},
 *             [GC_RSA_MESSAGE] = {.data = file_keys, .size = 16},
 *             [GC_RSA_LENGTH] = {.data = lengths, .size = sizeof(uint32_t)}}};
 *
 * On the CPU, all of the work is libcrypto's. A GPU gets the raw operation, and the host pads. A
 * key that fits no kernel (see operations/rsa_key.h) stays on the CPU, whatever the back end. Every
 * column is in host memory.
 */
#ifndef GC_RSA_SCHEMES_H
#define GC_RSA_SCHEMES_H

#include "kernels/job/operation.h"

/* Parameter 0. OAEP uses it for its masks too. SHA-1 is for OAEP only. */
enum gc_rsa_hash { GC_RSA_SHA256, GC_RSA_SHA384, GC_RSA_SHA512, GC_RSA_SHA1, GC_RSA_HASHES };

/* As libcrypto and the library name them. */
extern const char *const gc_rsa_hash_names[GC_RSA_HASHES];

/*
 * A "number" is a ciphertext or a signature. As an output it must be as long as the modulus; as an
 * input it is rejected unless it is. Only OAEP has a label, which all items share. Only decrypting
 * has lengths, and it rejects a message that is longer than its item.
 */
enum { GC_RSA_MESSAGE, GC_RSA_NUMBER, GC_RSA_LABEL, GC_RSA_LENGTH };

/* RSAES-OAEP */
extern const struct gc_operation gc_operation_rsa_encrypt, gc_operation_rsa_decrypt;

/* RSASSA-PKCS1-v1_5. The host hashes the messages. */
extern const struct gc_operation gc_operation_rsa_sign, gc_operation_rsa_verify;

static inline bool gc_rsa_is_private(const struct gc_operation *scheme)
{
    return scheme == &gc_operation_rsa_decrypt || scheme == &gc_operation_rsa_sign;
}

#endif
