/* OpenBSD's bcrypt_pbkdf, which OpenSSH uses for its key files and which libcrypto lacks. */
#ifndef GC_BCRYPT_H
#define GC_BCRYPT_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

/* The cost is some 5 ms for each round and each 32 bytes of key. `rounds` is at least 1. */
GC_CHECKED gc_status gc_bcrypt_pbkdf(uint8_t *key, size_t key_size, const char *passphrase,
                                     size_t passphrase_size, const uint8_t *salt, size_t salt_size,
                                     uint32_t rounds);

#endif
