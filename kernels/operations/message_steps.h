/* What the operations on messages and on records have in common. */
#ifndef GC_MESSAGE_STEPS_H
#define GC_MESSAGE_STEPS_H

#include "kernels/job/operation.h"
#include "kernels/messages/tasks.h"

enum { GC_MESSAGE_PART_SIZE = 1024 };

/* A key's room is the words that cipher_expand_keys() writes, in whole quads. */
enum { GC_AES_KEY_ROOM = 64, GC_CHACHA20_KEY_ROOM = 8 };
#define GC_MESSAGE_SCRATCH(key_room) (sizeof(struct gc_message_state) + (key_room) * sizeof(gc_u32))

/* A cipher's tables, and then those of its inverse. */
struct gc_bytes gc_aes_tables(void);
struct gc_bytes gc_camellia_tables(void);
struct gc_bytes gc_des_tables(void);

/* Fails unless the item's output is as long as its input. */
GC_CHECKED gc_status gc_message_check_output(const struct gc_batch *batch, size_t item);

#endif
