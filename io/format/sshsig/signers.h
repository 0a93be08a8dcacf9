/* The keys whose signatures count: lines of allowed_signers (see ssh-keygen(1)) or of a .pub. */
#ifndef GC_SIGNERS_H
#define GC_SIGNERS_H

#include <time.h>

#include "io/format/sshsig/sshsig.h"

struct gc_allowed_signer {
    struct gc_allowed_signer *next;
    EVP_PKEY *key;
    struct gc_ssh_blob blob;
    const char *who;        /* the principals, or the comment of a plain key, which may be empty */
    const char *namespaces; /* patterns, or NULL for any */
    time_t valid_after, valid_before; /* inclusive; 0 for no bound */
    char text[];                      /* what the strings point into */
};

/* Set the first two fields and zero the rest. Once it is filled, many threads may search it. */
struct gc_signers {
    void (*warn)(void *context, const char *text); /* about a line that is skipped */
    void *context;
    struct gc_allowed_signer *first, *last;
};

/* Adds the lines of a file, and overwrites its text. Fails if none is usable. */
GC_CHECKED gc_status gc_signers_add(struct gc_signers *signers, char *text, const char *name);
void gc_signers_release(struct gc_signers *signers);

/* The first line that allows this signature's key in this namespace now, or else why none does. */
GC_CHECKED gc_status gc_signers_find(const struct gc_allowed_signer **found,
                                     const struct gc_signers *signers,
                                     const struct gc_sshsig *signature, const char *namespace,
                                     time_t now);

#endif
