/* AES over many messages. */
#define GC_KEY_SCHEDULE
#define MESSAGES_HAVE_RECORDS

#include "kernels/ciphers/aes_rounds.h"
#include "kernels/messages/cipher_kernel.h"
