/* The private keys and the passphrase that a command opens age files with. */
#ifndef GC_IDENTITIES_H
#define GC_IDENTITIES_H

#include "cmd/run/key_files.h"
#include "io/format/age/age.h"

/* Must not be moved once loaded. */
struct gc_identities {
    struct gc_words files;
    struct gc_age_params params; /* the caller destroys its keyring, whatever the result */

    /* identities.c's own */
    struct gc_run *run;
    const char *given_password;
};

/* Over a struct gc_identities: -i. */
extern const struct gc_option gc_identity_flags[];

/* Reads the files, and the password if a flag gives one. */
GC_CHECKED gc_status gc_identities_load(struct gc_identities *identities, struct gc_run *run);

/* For gc_run's `advise`, with the identities as its context. */
void gc_identities_advise(void *context, struct gc_conversion *conversion, const char *path,
                          gc_status status);

#endif
