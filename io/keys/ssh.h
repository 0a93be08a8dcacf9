/*
 * SSH keys, as libcrypto's. Only Ed25519 and RSA are of use; another type is GC_ERR_UNSUPPORTED,
 * and is named. A failure never repeats the text. The caller frees *pair whatever the result.
 */
#ifndef GC_SSH_H
#define GC_SSH_H

#include <openssl/types.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

enum { GC_SSH_MAX_RSA_BITS = 16384 }; /* the limit of both OpenSSH and libcrypto */

/* A public key in the wire form of RFC 4253, section 6.6. */
struct gc_ssh_blob {
    uint8_t bytes[GC_SSH_MAX_RSA_BITS / 8 + 64];
    size_t size;
};

/* Also refuses an RSA key with an absurd modulus or exponent. */
GC_CHECKED gc_status gc_ssh_blob_make(struct gc_ssh_blob *blob, const EVP_PKEY *pair);

/* A line of a .pub or authorized_keys file, options and all. Any other is GC_ERR_ARGUMENT. */
GC_CHECKED gc_status gc_ssh_parse_public(EVP_PKEY **pair, const char *line);

/*
 * A PEM block with an OpenSSH, PKCS#1 or PKCS#8 private key. GC_ERR_NO_KEY means that it needs a
 * passphrase and that this one, which may be NULL, is not it.
 */
GC_CHECKED gc_status gc_ssh_parse_private(EVP_PKEY **pair, const char *pem, const char *passphrase,
                                          size_t passphrase_size);

/* The public key that an OpenSSH private key carries in the clear. NULL for other PEM blocks. */
GC_CHECKED gc_status gc_ssh_parse_public_half(EVP_PKEY **pair, const char *pem);

#endif
