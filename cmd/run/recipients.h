/* The public keys that a command seals to. */
#ifndef GC_RECIPIENTS_H
#define GC_RECIPIENTS_H

#include "cmd/run/key_files.h"
#include "io/format/age/age.h"

struct gc_recipients {
    struct gc_words keys, files, identity_files;
};

/* Each over a struct gc_recipients. */
extern const struct gc_option gc_recipient_flags[]; /* -r, -R */
extern const struct gc_option gc_own_key_flags[];   /* -i, for a command that opens nothing */

bool gc_recipients_are_given(const struct gc_recipients *recipients);

/* The caller destroys *ring whatever the result. */
GC_CHECKED gc_status gc_recipients_load(struct gc_age_keyring **ring, struct gc_run *run,
                                        const struct gc_recipients *recipients);

/*
 * For a command that seals with a passphrase if it is given no recipient. This refuses both,
 * unless the passphrase may be for an identity.
 */
GC_CHECKED gc_status gc_recipients_check(const struct gc_recipients *recipients,
                                         const struct gc_run_options *options);

/* The caller destroys the keyring whatever the result. */
GC_CHECKED gc_status gc_recipients_load_or_ask(struct gc_age_params *params, struct gc_run *run,
                                               const struct gc_recipients *recipients);

#endif
