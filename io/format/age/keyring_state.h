/* The inside of a keyring: keyring.c fills it, and unlock.c unlocks and visits its keys. */
#ifndef GC_AGE_KEYRING_STATE_H
#define GC_AGE_KEYRING_STATE_H

#include "io/format/age/keyring.h"
#include "io/format/age/plugin_key.h"

/* Identities under a passphrase: an age file that holds a key file, or a PEM block. */
struct gc_age_locked {
    struct gc_age_locked *next;
    char *name;
    struct gc_age_header header; /* zeroed for PEM */
    char *bytes;                 /* the chunks, or the block */
    size_t size;
    struct gc_age_key *public_half; /* of an OpenSSH key, or NULL */

    struct gc_age_keyring *inside; /* set by the one attempt to unlock it */
    struct gc_outcome attempt;
};

struct gc_age_keyring {
    enum gc_age_role role;
    struct gc_age_user user;
    struct gc_age_key *keys, **keys_end;
    struct gc_age_locked *locked, **locked_end;
    size_t count;    /* of keys and locked entries */
    bool incomplete; /* a key was unusable */

    /* The outermost keyring's serves all. Its lock also covers unlocking, which may prompt. */
    struct gc_age_plugin_host own_host, *host;
};

/* Takes over a key, with the status of its making. */
GC_CHECKED gc_status gc_age_keyring_keep(struct gc_age_keyring *ring, struct gc_age_key *key,
                                         gc_status status);

GC_CHECKED gc_status gc_age_keyring_add_key(struct gc_age_keyring *ring, char *entry,
                                            const struct gc_age_key *passphrase);

/* `bytes` has room for a NUL. */
GC_CHECKED gc_status gc_age_keyring_add_text(struct gc_age_keyring *ring, char *bytes, size_t size,
                                             const char *name);

#endif
