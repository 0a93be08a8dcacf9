#include <openssl/crypto.h>

#include "cmd/command.h"

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    (void)settings;
    (void)arguments;
    printf("gpucrypt %s (Library: %s)\n", GC_VERSION, OpenSSL_version(OPENSSL_VERSION));
    return GC_OK;
}

const struct gc_command gc_version_command = {
    .name = "version",
    .summary = "Print the versions of gpucrypt and of libcrypto",
    .run = run,
};
