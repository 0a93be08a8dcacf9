#include "pinned/secret.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { HEADER_SIZE = 64 }; /* holds the size of the mapping, and keeps the secret aligned */

void *gc_secret_alloc(size_t size)
{
    if (size > SIZE_MAX - HEADER_SIZE)
        return NULL;
    size += HEADER_SIZE;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;

    /* Both only harden: a limit or a sandbox that forbids them is no reason to stop. */
    (void)madvise(pages, size, MADV_DONTDUMP);
    (void)mlock(pages, size);
    memcpy(pages, &size, sizeof size);
    return pages + HEADER_SIZE;
}

void gc_secret_free(void *secret)
{
    if (!secret)
        return;
    char *pages = (char *)secret - HEADER_SIZE;
    size_t size;
    memcpy(&size, pages, sizeof size);
    gc_wipe(pages, size);
    (void)munmap(pages, size); /* wiped already, so a failure only leaks address space */
}

void gc_wipe(void *memory, size_t size)
{
    explicit_bzero(memory, size);
}
