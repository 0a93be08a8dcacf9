/*
 * The steps that messages and records take on a GPU, and what one leaves in scratch for the next.
 *
 *   a message        EXPAND or EXPAND_INVERSE, and then its mode
 *   sealing          EXPAND_RECORD, SEAL, HASH_OUTPUT, GATHER, WRITE_TAG
 *   opening          EXPAND_RECORD, HASH_INPUT, GATHER, CHECK_TAG, OPEN
 *
 * So no plaintext is written until its tag has been checked.
 */
#ifndef GC_MESSAGES_TASKS_H
#define GC_MESSAGES_TASKS_H

#include "kernels/modes/quad.h"

enum gc_message_task {
    /* cipher_kernel.h */
    GC_TASK_EXPAND,
    GC_TASK_EXPAND_INVERSE,
    GC_TASK_EXPAND_RECORD,
    GC_TASK_ECB_ENCRYPT,
    GC_TASK_ECB_DECRYPT,
    GC_TASK_CBC_ENCRYPT,
    GC_TASK_CBC_DECRYPT,
    GC_TASK_CFB_ENCRYPT,
    GC_TASK_CFB_DECRYPT,
    GC_TASK_OFB,
    GC_TASK_COUNTER,
    GC_TASK_SEAL,
    GC_TASK_OPEN,

    /* tag_kernel.h */
    GC_TASK_HASH_INPUT,
    GC_TASK_HASH_OUTPUT,
    GC_TASK_GATHER,
    GC_TASK_WRITE_TAG,
    GC_TASK_CHECK_TAG,
};

/* An item's scratch memory. Its round keys come next. */
struct gc_message_state {
    quad iv;
    quad hash_key, mask; /* Poly1305's r and s, or GCM's H and its first block of keystream */
    gc_u64 verdict, unused;
};

/* A part's scratch memory, which holds its share of a record's hash. */
#define GC_RECORD_SHARE_SIZE 32

#endif
