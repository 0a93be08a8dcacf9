/*
 * libgpucrypt: the ciphers of the gpucrypt command, on buffers in host or CUDA device memory.
 * These functions add no padding, header or authentication; those of gpucrypt_file.h do.
 *
 * Threads. Any thread may make any call, and engines and keys may be shared. But a handle must not
 * be in use when it is closed or destroyed, and a chained key serves one call at a time.
 *
 * fork(). In the child, a call on an inherited engine or key fails with GPUCRYPT_ERR_ARGUMENT, and
 * closing, destroying or freeing what was inherited is harmless. The child may open engines of its
 * own, but a GPU back end that the parent has used is GPUCRYPT_ERR_UNAVAILABLE there.
 *
 * The process. The library never prints, exits, installs a signal handler or changes the
 * environment, and its threads end when their engine closes. Each call leaves the thread's current
 * CUDA device as it was, and none resets a device, sets its flags or disturbs a graph that another
 * stream is capturing. A GPU's driver, once loaded, may keep threads and handlers of its own.
 * OpenCL kernels are cached on disk, as by the command.
 */
#ifndef GPUCRYPT_H
#define GPUCRYPT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These values never change. A later version may add more. */
typedef enum gpucrypt_status {
    GPUCRYPT_OK = 0,
    GPUCRYPT_ERR_ARGUMENT = 1,    /* the call breaks its contract, and has written no data */
    GPUCRYPT_ERR_UNSUPPORTED = 2, /* this cipher cannot run here or in this way */
    GPUCRYPT_ERR_UNAVAILABLE = 3, /* no such driver or device, or a build without it */
    GPUCRYPT_ERR_DEVICE = 4,      /* a device failed, or failed its self-test */
    GPUCRYPT_ERR_MEMORY = 5,
    GPUCRYPT_ERR_SYSTEM = 6, /* the system or libcrypto failed */
    GPUCRYPT_ERR_AUTH = 7,   /* the key fits, but the data was forged, damaged or cut short */
    GPUCRYPT_ERR_FORMAT = 8, /* not a sealed file or not a key, or a malformed one */
    GPUCRYPT_ERR_NO_KEY = 9  /* no identity or passphrase that was given fits */
} gpucrypt_status;

/* A few words, for any value. The text is static. */
const char *gpucrypt_status_text(gpucrypt_status status);

/* After a call has failed: the cause, in one line. It lasts until this thread's next call. */
const char *gpucrypt_last_error(void);

/* The version of the library that is loaded, such as "1.0.0". */
const char *gpucrypt_version(void);

/* An engine owns the threads and devices that do the work. */
typedef struct gpucrypt_engine gpucrypt_engine;

/*
 * `backend` says what transforms host memory. "cpu", "cuda" or "opencl" is used, or the call fails.
 * NULL or "auto" starts on the CPU, and adds a GPU if the work since the last pause of a second
 * has kept the CPU busy enough to repay that; so for short bursts, name a back end.
 * `device` is numbered as by `gpucrypt devices`. With 0 `threads` there is one for each core.
 * On failure *engine is NULL.
 */
gpucrypt_status gpucrypt_engine_open(gpucrypt_engine **engine, const char *backend, unsigned device,
                                     unsigned threads);

/*
 * Its keys must be destroyed, and its pinned memory freed, before this. It waits for a GPU that
 * "auto" is still starting, so call it before the process exits. NULL is harmless.
 */
void gpucrypt_engine_close(gpucrypt_engine *engine);

/*
 * Page-aligned host memory that the engine's GPU, if one was named, copies at the speed of the bus.
 * Any other host memory works too. On failure *memory is NULL.
 */
gpucrypt_status gpucrypt_pinned_alloc(void **memory, gpucrypt_engine *engine, size_t size);

/* NULL is harmless. */
void gpucrypt_pinned_free(void *memory);

/* A cipher, a direction, a secret and an IV: all that the pieces of one message share. */
typedef struct gpucrypt_key gpucrypt_key;

#define GPUCRYPT_ENCRYPT 0u
#define GPUCRYPT_DECRYPT 1u
#define GPUCRYPT_BITSLICED 2u /* may be added to either: AES without tables, in ECB and CTR */

/*
 * `cipher` is a name from `gpucrypt enc -list` without its dash, such as "aes-256-ctr"; key wrap is
 * refused. `secret` and `iv` are copied, and must have exactly the cipher's sizes: ECB takes NULL
 * and 0, and ChaCha20 takes 16 bytes, a little-endian counter and then the nonce.
 * On failure *key is NULL.
 *
 * The key is "chained" in CBC and CFB encryption, OFB and RC4, where each block waits for the one
 * before. Chained keys, and ciphers that have no kernel, need a "cpu" or "auto" engine.
 */
gpucrypt_status gpucrypt_key_create(gpucrypt_key **key, gpucrypt_engine *engine, const char *cipher,
                                    unsigned flags, const void *secret, size_t secret_size,
                                    const void *iv, size_t iv_size);

/*
 * Waits for the work that is queued under the key, then wipes it, on devices too. Like cudaFree(),
 * it may wait for other work on those devices. NULL is harmless.
 */
void gpucrypt_key_destroy(gpucrypt_key *key);

/*
 * Encrypts or decrypts `size` bytes of host memory, which lie `offset` bytes into their message.
 * `out` is `in`, or does not overlap it; neither need be aligned. If the work itself fails, `out`
 * holds nothing of use.
 *
 *   CTR, ChaCha20, RC4   any offset and size
 *   ECB, CBC             offset and size are whole blocks
 *   CFB, OFB             the offset is whole blocks
 *
 * A chained key takes the pieces of its message in order, from offset 0; others, in any order.
 * In CBC and CFB decryption past offset 0, `previous` is the block of ciphertext before `in`:
 * when working in place, copy it before its own piece is decrypted. Otherwise it is ignored.
 */
gpucrypt_status gpucrypt_transform(gpucrypt_key *key, void *out, const void *in, size_t size,
                                   uint64_t offset, const void *previous);

/*
 * The same for CUDA device memory, whatever the engine's back end. It queues the work on `stream`,
 * a cudaStream_t of the memory's device or NULL for its legacy default stream, and returns. Only a
 * key's first call on a device may block, to test the kernel there and upload the key. A fault in
 * queued work shows where the stream is next waited for. No byte outside the spans is touched.
 *
 *   - `in` and `out` lie on one device, in its primary context (the one that the CUDA runtime
 *     uses), and are aligned to 16 bytes. Host and managed memory are refused.
 *   - The offset is whole blocks in every mode. ChaCha20's block is 64 bytes.
 *   - `previous` is in host memory, and is read before the call returns.
 *   - CBC and CFB cannot work in place.
 *   - On a device without memory pools, a call that ends within a block waits for the stream.
 *   - Chained keys, ciphers with no kernel, and streams that are capturing a graph are refused.
 */
gpucrypt_status gpucrypt_transform_cuda(gpucrypt_key *key, void *out, const void *in, size_t size,
                                        uint64_t offset, const void *previous, void *stream);

#ifdef __cplusplus
}
#endif

#endif
