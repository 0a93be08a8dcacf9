/* ChaCha20 over many messages. */
#define GC_KEY_SCHEDULE
#define MESSAGES_HAVE_RECORDS

#include "kernels/ciphers/chacha20.h"
#include "kernels/messages/cipher_kernel.h"
