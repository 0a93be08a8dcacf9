/* A format's authenticated payload, described by data, and the sizes that follow from that. */
#ifndef GC_AEAD_H
#define GC_AEAD_H

#include <stddef.h>

#include "kernels/modes/chunking.h"

struct gc_aead {
    const char *name; /* libcrypto's */
    const struct gc_primitive *primitive;
    size_t key_size;
    size_t iv_size; /* of the base nonce: 12, or 0 if it is all zeros */
    struct gc_chunking chunking;
    uint64_t max_chunks; /* under one key */
};

extern const struct gc_aead gc_aead_age, gc_aead_gcm_128, gc_aead_gcm_256;

/* "age", "aes-128-gcm" or "aes-256-gcm", in either case. NULL for any other name. */
const struct gc_aead *gc_aead_named(const char *name);

/* What a full chunk takes in the payload, with its tag. */
size_t gc_aead_stored_chunk_size(const struct gc_aead *aead);

/* How many chunks a whole plaintext makes. */
uint64_t gc_aead_chunk_count(const struct gc_aead *aead, uint64_t plaintext_size);

/* The size of those chunks with their tags. */
uint64_t gc_aead_payload_size(const struct gc_aead *aead, uint64_t plaintext_size);

/* The reverse. If no plaintext makes such a payload, it returns false and gives an upper bound. */
bool gc_aead_plaintext_size(const struct gc_aead *aead, uint64_t *plaintext_size,
                            uint64_t payload_size);

#endif
