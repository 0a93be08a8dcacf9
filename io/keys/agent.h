/* A client of ssh-agent, for one key. One thread at a time uses it. */
#ifndef GC_AGENT_H
#define GC_AGENT_H

#include "io/keys/signature.h"

struct gc_agent;

/* Connects to a Unix socket, and fails unless the agent holds the key. Close it either way. */
GC_CHECKED gc_status gc_agent_open(struct gc_agent **agent, const char *socket_path,
                                   const struct gc_ssh_blob *key);
void gc_agent_close(struct gc_agent *agent); /* NULL is harmless */

/* As gc_signatures_make(), for one item, whose key is the public half. */
GC_CHECKED gc_status gc_agent_sign(struct gc_agent *agent, struct gc_signature *item);

#endif
