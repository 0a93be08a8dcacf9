/*
 * Sealing and opening many records under an AEAD. The columns:
 *
 *   GC_MESSAGE_KEY        each record has one, or all share one
 *   GC_MESSAGE_IV         the nonce, of 12 bytes
 *   GC_MESSAGE_INPUT      up to 1 GiB
 *   GC_MESSAGE_OUTPUT     as long as the input
 *   GC_RECORD_ASSOCIATED  up to 1 GiB; leave it zeroed for none
 *   GC_RECORD_TAG         16 bytes; an output of sealing, and an input of opening
 *
 * Opening rejects a record whose tag is wrong. Where a format stores the tag after the ciphertext,
 * the two columns name the same buffer, each with its own offsets and sizes.
 */
#ifndef GC_OPERATIONS_RECORDS_H
#define GC_OPERATIONS_RECORDS_H

#include "kernels/job/key.h"
#include "kernels/job/operation.h"
#include "kernels/messages/columns.h"

/* `aead` is ChaCha20-Poly1305, AES-128-GCM or AES-256-GCM, in any case. NULL for any other. */
const struct gc_operation *gc_records_operation(const char *aead, enum gc_direction direction);

#endif
