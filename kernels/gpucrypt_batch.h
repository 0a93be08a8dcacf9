/*
 * libgpucrypt's batches: many independent items in one call, on all cores or in one launch of a
 * GPU. The rules of gpucrypt.h hold here too.
 *
 * A call returns when its work is done. GPUCRYPT_ERR_AUTH means that some items were rejected:
 * their outputs are zeros, and all the others are good. After any other failure no item has passed.
 */
#ifndef GPUCRYPT_BATCH_H
#define GPUCRYPT_BATCH_H

#include <stdbool.h>

#include "gpucrypt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GPUCRYPT_COLUMN_SHARED 1u /* every item is the `size` bytes at `data`; for inputs only */
#define GPUCRYPT_COLUMN_32 2u     /* `offsets` and `sizes` are uint32_t, not uint64_t */
#define GPUCRYPT_COLUMN_CUDA 4u   /* `data` is CUDA device memory */

/*
 * One input or output of every item, in one of three layouts:
 *
 *   no offsets          item i is the `size` bytes at data + i * size
 *   offsets             it runs from data + offsets[i] to data + offsets[i + 1], as in Arrow
 *   offsets and sizes   it is the sizes[i] bytes at data + offsets[i]
 *
 * With offsets, `size` is that of the whole buffer, and an item outside it is refused. The two
 * arrays are always in host memory. Items need no alignment, but a GPU is fastest at 16 bytes, and
 * takes up to 1 GiB for each. An output's buffer overlaps no other column's, nor its items each
 * other.
 */
typedef struct gpucrypt_column {
    const void *data; /* written to, if it is an output */
    size_t size;
    const void *offsets, *sizes;
    unsigned flags;
} gpucrypt_column;

/*
 * If any column is in CUDA memory, that device does the work whatever the engine's back end, after
 * what is queued on `stream`. Such columns lie on one device, as for gpucrypt_transform_cuda().
 */
typedef struct gpucrypt_batch {
    gpucrypt_engine *engine;
    size_t count;
    bool *passed; /* host memory that receives each item's verdict; or NULL */
    void *stream; /* a cudaStream_t, or NULL for the legacy default stream */
} gpucrypt_batch;

/* `hash` is "sha256" or "sha512", whose digests have 32 and 64 bytes. */
gpucrypt_status gpucrypt_batch_hash(const gpucrypt_batch *batch, const char *hash,
                                    const gpucrypt_column *digests,
                                    const gpucrypt_column *messages);

#define GPUCRYPT_OWN_NONCES 1u /* `nonces` is an input; none may ever repeat under one key */

/*
 * Seals records of up to 1 GiB. `aead` is "chacha20-poly1305", "aes-128-gcm" or "aes-256-gcm". Keys
 * have 32 bytes, or 16 for the second; nonces have 12, and tags 16. Each ciphertext is as long as
 * its plaintext, so the two columns can have the same offsets. `associated` may be NULL.
 *
 * Without GPUCRYPT_OWN_NONCES, the call fills `nonces` with random ones. That column is then in
 * host memory, with no offsets, and one key must seal no more than 2^32 records in its life.
 */
gpucrypt_status gpucrypt_batch_seal(const gpucrypt_batch *batch, const char *aead,
                                    const gpucrypt_column *ciphertexts,
                                    const gpucrypt_column *nonces, const gpucrypt_column *tags,
                                    const gpucrypt_column *keys, const gpucrypt_column *plaintexts,
                                    const gpucrypt_column *associated, unsigned flags);

/*
 * The reverse. A record is rejected unless all its inputs are those that it was sealed with. No
 * input may change during the call, and no plaintext may be used until it returns.
 */
gpucrypt_status gpucrypt_batch_open(const gpucrypt_batch *batch, const char *aead,
                                    const gpucrypt_column *plaintexts, const gpucrypt_column *keys,
                                    const gpucrypt_column *ciphertexts,
                                    const gpucrypt_column *nonces, const gpucrypt_column *tags,
                                    const gpucrypt_column *associated);

/*
 * Public keys. Without this flag, a call that takes private keys runs on the CPU whatever the back
 * end, and refuses CUDA memory.
 */
#define GPUCRYPT_KEYS_ON_GPU 2u

/*
 * X25519 (RFC 7748), on items of 32 bytes. A product of zero is rejected. If `public_keys` is NULL,
 * the products are the private keys' own public keys.
 */
gpucrypt_status gpucrypt_batch_x25519(const gpucrypt_batch *batch, const gpucrypt_column *products,
                                      const gpucrypt_column *private_keys,
                                      const gpucrypt_column *public_keys, unsigned flags);

/*
 * Ed25519 (RFC 8032). A seed is 32 random bytes, and a public key has 32 too. A pair is the two in
 * that order, as in OpenSSH and libsodium. Here `pairs` may be NULL.
 */
gpucrypt_status gpucrypt_batch_ed25519_keygen(const gpucrypt_batch *batch,
                                              const gpucrypt_column *pairs,
                                              const gpucrypt_column *public_keys,
                                              const gpucrypt_column *seeds, unsigned flags);

/*
 * A signature has 64 bytes. Never make up a pair from other halves: signing one message under two
 * public keys gives the private key away.
 */
gpucrypt_status gpucrypt_batch_ed25519_sign(const gpucrypt_batch *batch,
                                            const gpucrypt_column *signatures,
                                            const gpucrypt_column *pairs,
                                            const gpucrypt_column *messages, unsigned flags);

/* Judges each signature by itself, and accepts exactly those that OpenSSL accepts. */
gpucrypt_status gpucrypt_batch_ed25519_verify(const gpucrypt_batch *batch,
                                              const gpucrypt_column *public_keys,
                                              const gpucrypt_column *messages,
                                              const gpucrypt_column *signatures);

/*
 * Derives a child from each pair and a little-endian scalar of 32 bytes, whose top bit is ignored.
 * A child has no seed, so its pair has 96 bytes, of which the last 32 are its public key. It can
 * sign, and have children. Whoever has a child's pair and its scalar can sign as the parent.
 */
gpucrypt_status gpucrypt_batch_ed25519_add_pair(const gpucrypt_batch *batch,
                                                const gpucrypt_column *children,
                                                const gpucrypt_column *pairs,
                                                const gpucrypt_column *scalars, unsigned flags);

/* The same children's public keys, from their parents'. A key that is no point is rejected. */
gpucrypt_status gpucrypt_batch_ed25519_add_public(const gpucrypt_batch *batch,
                                                  const gpucrypt_column *children,
                                                  const gpucrypt_column *public_keys,
                                                  const gpucrypt_column *scalars);

/*
 * RSA (RFC 8017). All items share one key, and every column is in host memory. A GPU takes keys of
 * up to 4096 bits, with two primes of up to 2048; others run on the CPU, whatever the back end.
 */
typedef struct gpucrypt_rsa_key gpucrypt_rsa_key;

/*
 * Reads a private or public key in PEM or DER, as `openssl genpkey` and `openssl pkey` write them.
 * `passphrase` may be NULL. Any threads and engines may share the key.
 */
gpucrypt_status gpucrypt_rsa_key_load(gpucrypt_rsa_key **key, const void *data, size_t size,
                                      const char *passphrase);
void gpucrypt_rsa_key_destroy(gpucrypt_rsa_key *key); /* wipes it; NULL is harmless */

/* The bytes in its modulus, and so in each ciphertext and signature. */
size_t gpucrypt_rsa_key_size(const gpucrypt_rsa_key *key);

/*
 * RSAES-OAEP, for short messages such as keys. `hash` is "sha256", "sha384", "sha512" or "sha1",
 * and MGF1 uses it too. A message can have the key's size, less two digests and 2 bytes. `label` is
 * NULL, or a column with GPUCRYPT_COLUMN_SHARED.
 */
gpucrypt_status gpucrypt_batch_rsa_encrypt(const gpucrypt_batch *batch, const char *hash,
                                           const gpucrypt_column *ciphertexts,
                                           const gpucrypt_rsa_key *key,
                                           const gpucrypt_column *messages,
                                           const gpucrypt_column *label);

/*
 * Each message goes to the start of its item, and its size to lengths[i]. A ciphertext is rejected
 * if it is not for this key and label, or if its message does not fit the item.
 */
gpucrypt_status gpucrypt_batch_rsa_decrypt(const gpucrypt_batch *batch, const char *hash,
                                           const gpucrypt_column *messages, uint32_t *lengths,
                                           const gpucrypt_rsa_key *key,
                                           const gpucrypt_column *ciphertexts,
                                           const gpucrypt_column *label, unsigned flags);

/* RSASSA-PKCS1-v1_5. `hash` is "sha256", "sha384" or "sha512". */
gpucrypt_status gpucrypt_batch_rsa_sign(const gpucrypt_batch *batch, const char *hash,
                                        const gpucrypt_column *signatures,
                                        const gpucrypt_rsa_key *key,
                                        const gpucrypt_column *messages, unsigned flags);
gpucrypt_status gpucrypt_batch_rsa_verify(const gpucrypt_batch *batch, const char *hash,
                                          const gpucrypt_rsa_key *key,
                                          const gpucrypt_column *messages,
                                          const gpucrypt_column *signatures);

#ifdef __cplusplus
}
#endif

#endif
