/* The schemes with a GPU: the workers pad, a raw operation runs, and the workers check. */
#ifndef GC_RSA_DELEGATE_H
#define GC_RSA_DELEGATE_H

#include <string.h>

#include "kernels/rsa/schemes.h"

/* For struct gc_operation. */
GC_CHECKED gc_status gc_rsa_delegate(struct gc_engine *engine, const struct gc_batch *batch,
                                     bool *taken);

/* Stores a decrypted message, which fits its item, and its length. */
static inline void gc_rsa_deliver(const struct gc_batch *batch, size_t item, const uint8_t *message,
                                  uint32_t length)
{
    memcpy(gc_batch_bytes(batch, GC_RSA_MESSAGE, item).data, message, length);
    memcpy(gc_batch_bytes(batch, GC_RSA_LENGTH, item).data, &length, sizeof length);
}

#endif
