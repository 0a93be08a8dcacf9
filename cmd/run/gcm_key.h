/* -gcm-key and -context, with which seal and open use chunked AES-GCM in place of age. */
#ifndef GC_GCM_KEY_H
#define GC_GCM_KEY_H

#include "cmd/run/identities.h"
#include "io/format/gcm/gcm.h"

/* Must not be moved once applied. */
struct gc_gcm_options {
    const char *key_file, *context;

    struct gc_gcm_key *key; /* for gc_secret_free(), whatever the result */
    struct gc_gcm_params params;
};

/* Over a struct gc_gcm_options. */
extern const struct gc_option gc_gcm_flags[];

#define GC_GCM_GROUP(S)                           \
    {                                             \
        "AES-GCM", gc_gcm_flags, offsetof(S, gcm) \
    }

/* Checks the flags, and calls gc_run_begin() with a cipher of the format that they choose. */
GC_CHECKED gc_status gc_gcm_begin_run(struct gc_run *run, const struct gc_gcm_options *gcm,
                                      enum gc_direction direction);

/* Reads the key file, and makes the request use it. The loaded identities open a sealed one. */
GC_CHECKED gc_status gc_gcm_apply(struct gc_request *request, struct gc_run *run,
                                  struct gc_gcm_options *gcm,
                                  const struct gc_identities *identities);

#endif
