/* The encryption of an OpenSSH private key file, in every cipher that ssh-keygen -Z takes. */
#ifndef GC_SSH_CIPHER_H
#define GC_SSH_CIPHER_H

#include "io/keys/ssh_wire.h"

enum { GC_SSH_MAX_ROUNDS = 2048 }; /* ssh-keygen's default is 16 or 24 */

/* The fields of the file that decryption needs. */
struct gc_ssh_encrypted {
    struct gc_wire cipher, kdf, kdf_options, data, tag;
};

/*
 * Writes data.size bytes. GC_ERR_NO_KEY if a tag shows that the passphrase is wrong, or if it is
 * NULL, in which case the fields have still been checked.
 */
GC_CHECKED gc_status gc_ssh_decrypt(uint8_t *plain, const struct gc_ssh_encrypted *file,
                                    const char *passphrase, size_t passphrase_size);

#define gc_ssh_fail_passphrase() gc_fail(GC_ERR_NO_KEY, "wrong passphrase")

#endif
