/* Serpent over many messages. */
#define GC_KEY_SCHEDULE

#include "kernels/ciphers/serpent.h"
#include "kernels/messages/cipher_kernel.h"
