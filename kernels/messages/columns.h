/* What the operations on messages and records share with their callers and kernels. */
#ifndef GC_MESSAGES_COLUMNS_H
#define GC_MESSAGES_COLUMNS_H

/* A record is a message with two more columns. Its IV is its nonce. */
enum {
    GC_MESSAGE_KEY,
    GC_MESSAGE_IV,
    GC_MESSAGE_INPUT,
    GC_MESSAGE_OUTPUT,
    GC_RECORD_ASSOCIATED,
    GC_RECORD_TAG,
};

enum { GC_RECORD_NONCE_SIZE = 12, GC_RECORD_TAG_SIZE = 16 };

#endif
