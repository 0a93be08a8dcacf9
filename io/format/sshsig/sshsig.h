/* OpenSSH's detached signatures, as PROTOCOL.sshsig in its source defines them. */
#ifndef GC_SSHSIG_H
#define GC_SSHSIG_H

#include "io/filter/base64/base64.h"
#include "io/keys/signature.h"
#include "io/keys/ssh_wire.h"

#define GC_SSHSIG_SUFFIX ".sig"

enum {
    GC_SSHSIG_MAX_NAMESPACE = 255,
    GC_SSHSIG_MIN_RSA_BITS = 1024,
    GC_SSHSIG_MAX_TEXT_SIZE = 8192, /* of what we write */
    GC_SSHSIG_MAX_FILE_SIZE = 1 << 20,
    GC_MAX_DIGEST_SIZE = 64,
    GC_KEY_NAME_SIZE = 80,
};

enum gc_hash { GC_SHA512, GC_SHA256, GC_HASHES };

const EVP_MD *gc_hash_method(enum gc_hash hash);
GC_CHECKED gc_status gc_hash_bytes(uint8_t digest[GC_MAX_DIGEST_SIZE], enum gc_hash hash,
                                   const void *bytes, size_t size);

/* A signature as it was read. The strings point into the parsed text. */
struct gc_sshsig {
    struct gc_wire key, namespace, bytes;
    enum gc_hash hash;
    enum gc_algorithm algorithm;
};

/* Sets the item's message to what is signed for a file with this digest. */
void gc_sshsig_set_message(struct gc_signature *item, const char *namespace, enum gc_hash hash,
                           const uint8_t *digest);

/* The contents of a signature file, as ssh-keygen writes them. Returns their length. */
size_t gc_sshsig_format(char text[GC_SSHSIG_MAX_TEXT_SIZE], const struct gc_ssh_blob *key,
                        const char *namespace, enum gc_hash hash, const struct gc_signature *item);

/* Whether a text starts as a signature file does. */
bool gc_sshsig_detect(const char *text);

/* Reads a signature file, and overwrites the text as it does. */
GC_CHECKED gc_status gc_sshsig_parse(struct gc_sshsig *signature, char *text);

/* As ssh-keygen shows a key: "ED25519 key SHA256:...". */
GC_CHECKED gc_status gc_sshsig_name_key(char name[GC_KEY_NAME_SIZE],
                                        const struct gc_sshsig *signature);

/* Fails for a key that OpenSSH would not accept a signature from. */
GC_CHECKED gc_status gc_sshsig_admit_key(struct gc_ssh_blob *blob, const EVP_PKEY *key);

#endif
