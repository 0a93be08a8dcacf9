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

#ifdef __cplusplus
}
#endif

#endif
