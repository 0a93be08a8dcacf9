/* DES over many messages. */
#define GC_KEY_SCHEDULE

#include "kernels/ciphers/des.h"
#include "kernels/messages/cipher_kernel.h"
