/* age v1 (https://c2sp.org/age), as a row of the format table. */
#ifndef GC_AGE_H
#define GC_AGE_H

#include "io/format/age/keyring.h"
#include "io/format/format.h"

struct gc_age_params {
    /* The identities to open with, or the recipients to seal to. NULL seals to the passphrase. */
    struct gc_age_keyring *keyring;
    bool keys_on_gpu; /* a batch of headers may take an identity to a GPU */

    /* Called only when the passphrase is needed: for opening `file`, or with NULL, for sealing. */
    gc_status (*get_passphrase)(void *context, const char *file, const char **passphrase);
    void *context;
};

extern const struct gc_format gc_age_format;

#endif
