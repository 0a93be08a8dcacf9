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

#ifdef __cplusplus
}
#endif

#endif
