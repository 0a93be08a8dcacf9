#include "kernels/catalogue/aead.h"

#include <strings.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/primitive.h"

/* https://c2sp.org/age, "Payload" */
const struct gc_aead gc_aead_age = {
    .name = "ChaCha20-Poly1305",
    .primitive = &gc_primitive_chacha20,
    .key_size = 32,
    .chunking = {.chunk_size = 64 * GC_KIB, .tag_size = 16, .final_rule = GC_FINAL_MARKED},
    .max_chunks = UINT64_MAX,
};

/* https://c2sp.org/chunked-encryption */
#define GCM(bits)                                                                                \
    {                                                                                            \
        .name = "AES-" #bits "-GCM", .primitive = &gc_primitive_aes_gcm, .key_size = (bits) / 8, \
        .iv_size = 12,                                                                           \
        .chunking = {.chunk_size = 16 * GC_KIB, .tag_size = 16, .final_rule = GC_FINAL_SHORT},   \
        .max_chunks = (uint64_t)1 << 38,                                                         \
    }
const struct gc_aead gc_aead_gcm_128 = GCM(128), gc_aead_gcm_256 = GCM(256);

const struct gc_aead *gc_aead_named(const char *name)
{
    if (strcasecmp(name, gc_aead_gcm_128.name) == 0)
        return &gc_aead_gcm_128;
    if (strcasecmp(name, gc_aead_gcm_256.name) == 0)
        return &gc_aead_gcm_256;
    return strcasecmp(name, "age") == 0 ? &gc_aead_age : NULL;
}

size_t gc_aead_stored_chunk_size(const struct gc_aead *aead)
{
    return aead->chunking.chunk_size + aead->chunking.tag_size;
}

uint64_t gc_aead_chunk_count(const struct gc_aead *aead, uint64_t plaintext_size)
{
    if (aead->chunking.final_rule == GC_FINAL_SHORT)
        return plaintext_size / aead->chunking.chunk_size + 1;
    return gc_max(gc_units(plaintext_size, aead->chunking.chunk_size), 1);
}

uint64_t gc_aead_payload_size(const struct gc_aead *aead, uint64_t plaintext_size)
{
    return plaintext_size + aead->chunking.tag_size * gc_aead_chunk_count(aead, plaintext_size);
}

bool gc_aead_plaintext_size(const struct gc_aead *aead, uint64_t *plaintext_size,
                            uint64_t payload_size)
{
    uint64_t unit = gc_aead_stored_chunk_size(aead), tail = payload_size % unit;
    *plaintext_size = payload_size / unit * aead->chunking.chunk_size + tail -
                      gc_min(tail, aead->chunking.tag_size);
    return gc_aead_payload_size(aead, *plaintext_size) == payload_size;
}
