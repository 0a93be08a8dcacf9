/* Camellia over many messages. */
#define GC_KEY_SCHEDULE

#include "kernels/ciphers/camellia.h"
#include "kernels/messages/cipher_kernel.h"
