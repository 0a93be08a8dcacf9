/* Reading the data types of RFC 4251, section 5, and the keys made of them. */
#ifndef GC_SSH_WIRE_H
#define GC_SSH_WIRE_H

#include <stdbool.h>

#include "io/keys/ssh.h"

/* Reading past the end yields zeros and empty strings, so that one test at the end will do. */
struct gc_wire {
    const uint8_t *bytes;
    size_t size;
    bool overrun;
};

uint32_t gc_wire_number(struct gc_wire *wire);
struct gc_wire gc_wire_string(struct gc_wire *wire);
bool gc_wire_equals(struct gc_wire string, const char *text);

/* All of a blob. */
GC_CHECKED gc_status gc_wire_public_key(EVP_PKEY **pair, struct gc_wire blob);

/* The type and fields of a private key, as OpenSSH stores them. */
GC_CHECKED gc_status gc_wire_private_key(EVP_PKEY **pair, struct gc_wire *wire);

#define gc_ssh_fail_damaged() gc_fail(GC_ERR_FORMAT, "the key is damaged or cut short")
#define gc_ssh_fail_type(type) \
    gc_fail(GC_ERR_UNSUPPORTED, "cannot use %s keys: use an Ed25519 or RSA key", type)

#endif
