/* What the files of the schemes share. */
#ifndef GC_AGE_SCHEME_H
#define GC_AGE_SCHEME_H

#include "io/format/age/key.h"
#include "io/keys/ssh.h"
#include "kernels/job/batch.h"

#define GC_AGE_LABEL(type) GC_AGE_VERSION "/" type

/* Makes the text of a new identity: 32 random bytes under a prefix. */
GC_CHECKED gc_status gc_age_random_identity(char identity[GC_AGE_IDENTITY_TEXT_SIZE],
                                            const char *prefix);

/* The X25519 stanza. ssh-ed25519 reuses it, with a key tag as first argument and a tweak. */
GC_CHECKED gc_status gc_age_x25519_check(const struct gc_age_stanza *stanza);
GC_CHECKED gc_status gc_age_x25519_wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                        const struct gc_age_key *recipient);
GC_CHECKED gc_status gc_age_x25519_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                          const struct gc_age_stanza *stanza,
                                          const struct gc_age_key *identity);

/* Their parts before and after Diffie-Hellman, for those who do that in a batch. */
GC_CHECKED gc_status gc_age_x25519_print(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                         const struct gc_age_agreement *agreement,
                                         const struct gc_age_key *recipient);
GC_CHECKED gc_status gc_age_x25519_parse(uint8_t share[GC_AGE_KEY_SIZE],
                                         const struct gc_age_stanza *stanza);
GC_CHECKED gc_status gc_age_x25519_open(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const uint8_t *body,
                                        const uint8_t *share, const uint8_t *secret,
                                        const struct gc_age_key *identity);

/* The parts of ssh-rsa. The size is that of a body, and the batch has all but its items. */
size_t gc_age_ssh_rsa_size(const struct gc_age_key *key);
struct gc_batch gc_age_ssh_rsa_batch(const struct gc_operation *operation,
                                     const struct gc_age_key *key);
void gc_age_ssh_rsa_print(FILE *text, const uint8_t *body, const struct gc_age_key *recipient);

/* Each completes a key for gc_age_key_from_ssh(). */
GC_CHECKED gc_status gc_age_ssh_ed25519_load(struct gc_age_key *key, EVP_PKEY *pair,
                                             const struct gc_ssh_blob *blob, enum gc_age_role role);
GC_CHECKED gc_status gc_age_ssh_rsa_load(struct gc_age_key *key, EVP_PKEY *pair,
                                         enum gc_age_role role);

#define gc_age_fail_tagged() gc_fail(GC_ERR_AUTH, "it names this key, but does not open with it")

#endif
