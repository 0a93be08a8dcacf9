#include "kernels/catalogue/legacy.h"

#include <openssl/crypto.h>
#include <openssl/provider.h>
#include <pthread.h>

static OSSL_LIB_CTX *context;

static void load(void)
{
    context = OSSL_LIB_CTX_new();
    if (context &&
        !(OSSL_PROVIDER_load(context, "legacy") && OSSL_PROVIDER_load(context, "default"))) {
        OSSL_LIB_CTX_free(context);
        context = NULL;
    }
}

OSSL_LIB_CTX *gc_legacy_context(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, load) == 0 ? context : NULL;
}
