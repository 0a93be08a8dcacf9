/* The key that signs: a private key of our own, or one that ssh-agent holds. */
#ifndef GC_SIGNER_H
#define GC_SIGNER_H

#include "io/keys/agent.h"

/* Set the first two fields and zero the rest. Release it whether or not it has loaded. */
struct gc_signer {
    const char *agent_socket; /* or NULL */
    bool keys_on_gpu;

    EVP_PKEY *key; /* only the public half, if there is an agent */
    struct gc_ssh_blob blob;
    enum gc_algorithm algorithm;
    struct gc_agent *agent;
};

/* Yields the passphrase of a private key. */
typedef gc_status gc_passphrase_source(void *context, const char **passphrase);

/*
 * Takes the first key in the text of a file, which it overwrites. The agent signs for a public key,
 * and for a key under a passphrase if it holds that.
 */
GC_CHECKED gc_status gc_signer_load(struct gc_signer *signer, char *text, gc_passphrase_source *ask,
                                    void *context);
void gc_signer_release(struct gc_signer *signer);

/* As gc_signatures_make(). */
GC_CHECKED gc_status gc_signer_sign(struct gc_signer *signer, struct gc_engine *engine,
                                    struct gc_signature *items, size_t count);

#endif
