/* Chunked AES-GCM (https://c2sp.org/chunked-encryption), as a row of the format table. */
#ifndef GC_GCM_H
#define GC_GCM_H

#include "io/format/format.h"

enum {
    GC_GCM_SHORT_KEY_SIZE = 16,
    GC_GCM_KEY_SIZE = 32,
    GC_GCM_SALT_SIZE = 24,
    GC_GCM_COMMITMENT_SIZE = 32,
    GC_GCM_HEADER_SIZE = GC_GCM_SALT_SIZE + GC_GCM_COMMITMENT_SIZE,
};

/* The input key, from which each file derives its own. Its size chooses AES-128 or AES-256. */
struct gc_gcm_key {
    uint8_t bytes[GC_GCM_KEY_SIZE];
    size_t size;
};

struct gc_gcm_params {
    const struct gc_gcm_key *key;
    const void *context; /* any bytes; a file does not store them, and opens only with the same */
    size_t context_size;
};

/* Reading a header under another key or context gives GC_ERR_NO_KEY. */
extern const struct gc_format gc_gcm_format;

/* The size of the plaintext in a file of `file_size` bytes. False if no whole file has that size.
 */
GC_CHECKED bool gc_gcm_plaintext_size(uint64_t *size, uint64_t file_size);

#endif
