#include <openssl/crypto.h>

#include "cmd/command.h"
#include "kernels/engine/backends.h"

gc_status gc_print_short_version(void)
{
    puts("gpucrypt " GC_VERSION);
    return GC_OK;
}

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    (void)settings;
    (void)arguments;
    printf("gpucrypt %s (Library: %s)\n", GC_VERSION, OpenSSL_version(OPENSSL_VERSION));
    for (const struct gc_backend *const *each = gc_gpu_backends; *each; each++)
        if ((*each)->needs)
            printf("The %s back end needs %s\n", (*each)->name, (*each)->needs);
    return GC_OK;
}

const struct gc_command gc_version_command = {
    .name = "version",
    .summary = "Print the versions of gpucrypt and of libcrypto",
    .run = run,
};
