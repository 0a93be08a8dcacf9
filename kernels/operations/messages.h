/*
 * Ciphers over many messages, each under a raw key and an IV of its own. A chained mode is serial
 * within a message, but a GPU runs it across messages. The columns:
 *
 *   GC_MESSAGE_KEY      the cipher's key size; each message has one, or all share one
 *   GC_MESSAGE_IV       its IV size; leave it zeroed for ECB
 *   GC_MESSAGE_INPUT    whole blocks in ECB and CBC, since nothing is padded here
 *   GC_MESSAGE_OUTPUT   as long as the input
 */
#ifndef GC_OPERATIONS_MESSAGES_H
#define GC_OPERATIONS_MESSAGES_H

#include "kernels/job/key.h"
#include "kernels/job/operation.h"
#include "kernels/messages/columns.h"

/*
 * The operation lives as long as the process. GC_ERR_UNSUPPORTED means that the cipher has none: it
 * has no kernels, or is bitsliced, an AEAD, or Twofish, whose tables depend on the key.
 */
GC_CHECKED gc_status gc_messages_operation(const struct gc_operation **operation,
                                           const struct gc_cipher *cipher,
                                           enum gc_direction direction);

#endif
