/*
 * The recipients or the identities of a run. An identity under a passphrase stays locked until the
 * others have failed. Once it is filled, many threads may use a keyring at once.
 */
#ifndef GC_AGE_KEYRING_H
#define GC_AGE_KEYRING_H

#include "io/format/age/envelope.h"
#include "io/format/age/plugin/protocol.h"

enum { GC_AGE_MAX_KEYS = GC_AGE_MAX_STANZAS, GC_AGE_MAX_KEY_FILE_SIZE = 1 << 20 };

/* Makes a key by gc_age_key_from_passphrase(). One thread at a time calls it, once a file. */
typedef gc_status gc_age_asker(void *context, const char *key_file, struct gc_age_key **passphrase);

/* Callbacks to the user. Either may be NULL: without `ask`, a locked identity stays locked. */
struct gc_age_user {
    gc_age_asker *ask;
    void (*warn)(void *context, const char *text);
    void *context;
};

struct gc_age_keyring;

GC_CHECKED gc_status gc_age_keyring_create(struct gc_age_keyring **ring, enum gc_age_role role,
                                           struct gc_age_user user);

/* NULL is harmless. */
void gc_age_keyring_destroy(struct gc_age_keyring *ring);

/* Comes before any key is added. Without it, or with no prompt(), a plugin's key is refused. */
void gc_age_keyring_allow_plugins(struct gc_age_keyring *ring, struct gc_plugin_user user);

/* Adds the keys of a file. A bad line is reported by its number. The name is copied. */
GC_CHECKED gc_status gc_age_keyring_read(struct gc_age_keyring *ring, struct gc_source **top);

/* The same for a string, which has a `name` for messages. */
GC_CHECKED gc_status gc_age_keyring_add(struct gc_age_keyring *ring, const char *text,
                                        const char *name);

/* Adds the identity of a plugin that needs no data, for either role. */
GC_CHECKED gc_status gc_age_keyring_add_plugin(struct gc_age_keyring *ring, const char *name);

/*
 * Adds the recipient of each of `identities`. It unlocks those whose public half is not in the
 * clear, and fails if any was skipped as unusable, since that one could not open the file.
 */
GC_CHECKED gc_status gc_age_keyring_add_recipients_of(struct gc_age_keyring *ring,
                                                      struct gc_age_keyring *identities);

/* The keys that need no passphrase, in the order given. That includes every recipient. */
const struct gc_age_key *gc_age_keyring_keys(const struct gc_age_keyring *ring);
bool gc_age_keyring_has_locked(const struct gc_age_keyring *ring);

/*
 * Visits each list of keys in turn, unlocking it first, until a visit fails or sets *done. A list
 * that does not unlock is passed over, and its failure is the result if no visit sets *done.
 */
typedef gc_status gc_age_visitor(void *context, const struct gc_age_key *keys, bool *done);
GC_CHECKED gc_status gc_age_keyring_walk(struct gc_age_keyring *ring, gc_age_visitor *visit,
                                         void *context);

/* The same, but what cannot open this header stays locked, and is not visited. */
GC_CHECKED gc_status gc_age_keyring_walk_for(struct gc_age_keyring *ring,
                                             const struct gc_age_header *header,
                                             gc_age_visitor *visit, void *context);

/* As gc_age_open(). */
GC_CHECKED gc_status gc_age_keyring_open(struct gc_key **payload_key,
                                         const struct gc_age_header *header,
                                         struct gc_age_keyring *ring);

#endif
