/*
 * Recipients, which wrap a file key in a stanza, and identities, which unwrap it too. A key does
 * not change once it is made, so many threads may use it at once.
 */
#ifndef GC_AGE_KEY_H
#define GC_AGE_KEY_H

#include <openssl/types.h>

#include "io/format/age/crypto.h"
#include "io/format/age/header.h"
#include "io/keys/bech32.h"

#define GC_AGE_RECIPIENT_PREFIX "age"
#define GC_AGE_HYBRID_RECIPIENT_PREFIX "age1pq"
#define GC_AGE_TAGGED_PREFIX "age1tag"
#define GC_AGE_TAGGED_HYBRID_PREFIX "age1tagpq"
#define GC_AGE_IDENTITY_PREFIX "AGE-SECRET-KEY-"
#define GC_AGE_HYBRID_IDENTITY_PREFIX "AGE-SECRET-KEY-PQ-"
#define GC_AGE_PLUGIN_IDENTITY_PREFIX "AGE-PLUGIN-"

#define GC_AGE_POST_QUANTUM "postquantum" /* a label */

enum {
    GC_AGE_IDENTITY_TEXT_SIZE = GC_BECH32_TEXT_SIZE(GC_AGE_HYBRID_IDENTITY_PREFIX, GC_AGE_KEY_SIZE),

    /* scrypt takes 2^cost KiB of memory. */
    GC_AGE_SCRYPT_COST = 18,
    GC_AGE_MAX_SCRYPT_COST = 22,
    GC_AGE_SCRYPT_BUDGET_KIB = 1 << 20, /* for all threads together; a costlier one runs alone */
};

enum gc_age_role { GC_AGE_RECIPIENT, GC_AGE_IDENTITY };

/* Lives in secret memory. Each scheme fills the fields that it needs. */
struct gc_age_key {
    const struct gc_age_scheme *scheme;
    struct gc_age_key *next;
    char *recipient; /* in text form; NULL for a passphrase or a plugin's identity */

    uint8_t point[GC_AGE_KEY_SIZE], scalar[GC_AGE_KEY_SIZE];
    char tag[sizeof "AAAAAA=="]; /* a short hash of an SSH key, which its stanzas carry */
    bool tweaked;
    uint8_t tweak[GC_AGE_KEY_SIZE];
    EVP_PKEY *rsa, *mlkem, *p256;
    uint8_t hint[4]; /* a short hash of `p256`, which goes into the tag of its stanzas */
    struct gc_age_plugin *plugin; /* if set, plugin_key.h wraps and unwraps, not the scheme */
    size_t passphrase_size;
    char passphrase[];
};

/* A type of stanza. */
struct gc_age_scheme {
    const char *type;
    const char *label; /* or NULL; all the recipients of a file must have the same */
    size_t argument_count;
    size_t body_size;                                       /* 0 if it depends on the key */
    gc_status (*check)(const struct gc_age_stanza *stanza); /* its arguments; may be NULL */
    gc_status (*wrap)(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const struct gc_age_key *recipient);
    /* The stanza has passed check(). GC_ERR_NO_KEY, with no text, if it is for another key. */
    gc_status (*unwrap)(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity);
};

extern const struct gc_age_scheme gc_age_x25519, gc_age_scrypt, gc_age_ssh_ed25519, gc_age_ssh_rsa,
    gc_age_hybrid;

/* What wrapping a file key for an X25519 or ssh-ed25519 recipient needs. It serves one file. */
struct gc_age_agreement {
    uint8_t ephemeral[GC_AGE_KEY_SIZE], share[GC_AGE_KEY_SIZE], secret[GC_AGE_KEY_SIZE];
};

static inline bool gc_age_key_agrees(const struct gc_age_key *key)
{
    return key->scheme == &gc_age_x25519 || key->scheme == &gc_age_ssh_ed25519;
}

/* NULL if the type is not that of one of the schemes above. */
const struct gc_age_scheme *gc_age_scheme_find(const char *type);

/* Refuses a stanza of this scheme that is malformed or too costly, whatever the key. */
GC_CHECKED gc_status gc_age_scheme_check(const struct gc_age_scheme *scheme,
                                         const struct gc_age_stanza *stanza);

/* Allocates a zeroed key, for a scheme to fill. */
GC_CHECKED gc_status gc_age_key_create(struct gc_age_key **key, const struct gc_age_scheme *scheme,
                                       size_t passphrase_size);

/* Each of these makes *key, which the caller frees whatever the result. */
GC_CHECKED gc_status gc_age_key_from_bech32(struct gc_age_key **key, const char *text,
                                            enum gc_age_role role);
GC_CHECKED gc_status gc_age_key_from_hybrid(struct gc_age_key **key, const char *text,
                                            enum gc_age_role role);
GC_CHECKED gc_status gc_age_key_from_tagged(struct gc_age_key **key, const char *text,
                                            bool post_quantum);
GC_CHECKED gc_status gc_age_key_from_ssh(struct gc_age_key **key, EVP_PKEY *pair,
                                         enum gc_age_role role);
GC_CHECKED gc_status gc_age_key_from_passphrase(struct gc_age_key **key, const char *passphrase,
                                                size_t size);
GC_CHECKED gc_status gc_age_key_generate(struct gc_age_key **key,
                                         char identity[GC_AGE_IDENTITY_TEXT_SIZE]);
GC_CHECKED gc_status gc_age_key_generate_hybrid(struct gc_age_key **key,
                                                char identity[GC_AGE_IDENTITY_TEXT_SIZE]);

bool gc_age_keys_have_plugin(const struct gc_age_key *keys);

/* Frees the key and those that follow it. NULL is harmless. */
void gc_age_keys_free(struct gc_age_key *keys);

#endif
