/* The declarations of 1.0.0's header, without its comments. They never change. */
#ifndef GPUCRYPT_H
#define GPUCRYPT_H
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef enum gpucrypt_status {
    GPUCRYPT_OK = 0,
    GPUCRYPT_ERR_ARGUMENT = 1,
    GPUCRYPT_ERR_UNSUPPORTED = 2,
    GPUCRYPT_ERR_UNAVAILABLE = 3,
    GPUCRYPT_ERR_DEVICE = 4,
    GPUCRYPT_ERR_MEMORY = 5,
    GPUCRYPT_ERR_SYSTEM = 6
} gpucrypt_status;
const char *gpucrypt_status_text(gpucrypt_status status);
const char *gpucrypt_last_error(void);
const char *gpucrypt_version(void);
typedef struct gpucrypt_engine gpucrypt_engine;
gpucrypt_status gpucrypt_engine_open(gpucrypt_engine **engine, const char *backend, unsigned device,
                                     unsigned threads);
void gpucrypt_engine_close(gpucrypt_engine *engine);
gpucrypt_status gpucrypt_pinned_alloc(void **memory, gpucrypt_engine *engine, size_t size);
void gpucrypt_pinned_free(void *memory);
typedef struct gpucrypt_key gpucrypt_key;
#define GPUCRYPT_ENCRYPT 0u
#define GPUCRYPT_DECRYPT 1u
#define GPUCRYPT_BITSLICED 2u
gpucrypt_status gpucrypt_key_create(gpucrypt_key **key, gpucrypt_engine *engine, const char *cipher,
                                    unsigned flags, const void *secret, size_t secret_size,
                                    const void *iv, size_t iv_size);
void gpucrypt_key_destroy(gpucrypt_key *key);
gpucrypt_status gpucrypt_transform(gpucrypt_key *key, void *out, const void *in, size_t size,
                                   uint64_t offset, const void *previous);
gpucrypt_status gpucrypt_transform_cuda(gpucrypt_key *key, void *out, const void *in, size_t size,
                                        uint64_t offset, const void *previous, void *stream);
#ifdef __cplusplus
}
#endif
#endif
