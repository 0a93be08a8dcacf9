/* Filling a keyring for seal, open and keygen. */
#ifndef GC_KEY_FILES_H
#define GC_KEY_FILES_H

#include "cmd/run/setup.h"
#include "io/format/age/keyring.h"

/*
 * A locked identity gets the password of the flags, if `given` is not NULL and points to one by
 * then. Otherwise the user is asked. Plugins are allowed, and prompt on the terminal.
 */
GC_CHECKED gc_status gc_keyring_create(struct gc_age_keyring **ring, enum gc_age_role role,
                                       const char **given);

/* The same, with another way to ask. */
GC_CHECKED gc_status gc_keyring_create_asking(struct gc_age_keyring **ring, enum gc_age_role role,
                                              gc_age_asker *asker, void *context);

/* As gc_input_open(), but a failure does not repeat a path that may be a secret key. */
GC_CHECKED gc_status gc_input_open_discreetly(struct gc_input *input, const char *path);

/* NULL or "-" is standard input. *file says which file it was. */
GC_CHECKED gc_status gc_keyring_load(struct gc_age_keyring *ring, const char *path,
                                     struct stat *file);

/* Refuses a key file that is standard input, if the run reads its data or its list from there. */
GC_CHECKED gc_status gc_run_check_stdin(const struct gc_run *run, const char *path,
                                        const char *role);

/* Loads each file, and guards it against being the run's output. */
GC_CHECKED gc_status gc_keyring_load_guarded(struct gc_age_keyring *ring, struct gc_run *run,
                                             const struct gc_words *paths, enum gc_age_role kind);

#endif
