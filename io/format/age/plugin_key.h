/* Keys that a plugin handles. Its name comes from the key alone, never from a sealed file. */
#ifndef GC_AGE_PLUGIN_KEY_H
#define GC_AGE_PLUGIN_KEY_H

#include <pthread.h>

#include "io/format/age/key.h"
#include "io/format/age/plugin/protocol.h"

/* What the plugins of a keyring share. */
struct gc_age_plugin_host {
    struct gc_plugin_user user; /* with no prompt(), plugins are forbidden */
    pthread_mutex_t lock; /* one plugin or prompt at a time: there is one user, and one token */
};

/* A recipient (age1NAME1...) or an identity (AGE-PLUGIN-NAME-1...), made as in key.h. */
GC_CHECKED gc_status gc_age_key_from_plugin(struct gc_age_key **key, const char *text,
                                            enum gc_age_role role);

/* The identity with no data, which age's -j stands for. */
GC_CHECKED gc_status gc_age_key_from_plugin_name(struct gc_age_key **key, const char *name);

/* As gc_age_key_from_plugin(), for a post-quantum key where libcrypto lacks ML-KEM. */
GC_CHECKED gc_status gc_age_key_from_stand_in(struct gc_age_key **key, const char *text,
                                              enum gc_age_role role);

GC_CHECKED gc_status gc_age_plugin_key_copy(struct gc_age_key **copy, const struct gc_age_key *key);

const char *gc_age_plugin_key_program(const struct gc_age_key *key);

/* Must come before the key is used. GC_ERR_UNSUPPORTED if the host forbids plugins. */
GC_CHECKED gc_status gc_age_plugin_key_attach(struct gc_age_key *key,
                                              struct gc_age_plugin_host *host);

/* Each runs the plugin once, as in plugin/protocol.h. GC_ERR_UNSUPPORTED if it is not installed. */
GC_CHECKED gc_status gc_age_plugin_key_wrap(FILE *text, char labels[GC_AGE_LABELS_SIZE],
                                            const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                            const struct gc_age_key *key);
GC_CHECKED gc_status gc_age_plugin_key_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                              const struct gc_age_header *header,
                                              const struct gc_age_key *key);

#endif
