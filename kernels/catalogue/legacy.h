#ifndef GC_LEGACY_H
#define GC_LEGACY_H

#include <openssl/types.h>

/*
 * A libcrypto context with the legacy and default providers, or NULL if they will not load. It is
 * made on the first call, and apart from the default context, which may belong to a host program.
 */
OSSL_LIB_CTX *gc_legacy_context(void);

#endif
