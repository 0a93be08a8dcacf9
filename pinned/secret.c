#include "pinned/secret.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { HEADER_SIZE = 64 }; /* holds the size in use, and keeps the secret aligned */

/*
 * Mapping and unmapping stall every thread of a process, and a tree needs a key for each file. So
 * each core keeps a few small mappings that have been wiped.
 */
enum { SMALL_SIZE = 8192, CORES = 64, SPARES_PER_CORE = 8 };
static _Alignas(64) _Atomic(char *) spares[CORES][SPARES_PER_CORE];

/* A child inherits the mappings but not their locks. */
static void forget_spares(void)
{
    memset(spares, 0, sizeof spares);
}

__attribute__((constructor)) static void handle_fork(void)
{
    (void)pthread_atfork(NULL, NULL, forget_spares);
}

static _Atomic(char *) *spares_of_this_core(void)
{
    return spares[(unsigned)sched_getcpu() % CORES];
}

static char *take_spare(void)
{
    _Atomic(char *) *slots = spares_of_this_core();
    char *pages = NULL;

    for (size_t i = 0; i < SPARES_PER_CORE && !pages; i++)
        pages = slots[i] ? atomic_exchange(&slots[i], NULL) : NULL;
    return pages;
}

static bool keep_spare(char *pages)
{
    _Atomic(char *) *slots = spares_of_this_core();

    for (size_t i = 0; i < SPARES_PER_CORE; i++)
        if (atomic_compare_exchange_strong(&slots[i], &(char *){NULL}, pages))
            return true;
    return false;
}

static size_t mapping_size(size_t size)
{
    return size > SMALL_SIZE ? size : SMALL_SIZE;
}

static char *map_locked(size_t size)
{
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;

    /* Both only harden: a limit or a sandbox that forbids them is no reason to stop. */
    (void)madvise(pages, size, MADV_DONTDUMP);
    (void)mlock(pages, size);
    return pages;
}

void *gc_secret_alloc(size_t size)
{
    if (size > SIZE_MAX - HEADER_SIZE)
        return NULL;
    size += HEADER_SIZE;
    char *pages = size <= SMALL_SIZE ? take_spare() : NULL;
    if (!pages && !(pages = map_locked(mapping_size(size))))
        return NULL;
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
    if (size > SMALL_SIZE || !keep_spare(pages))
        (void)munmap(pages, mapping_size(size)); /* wiped, so a failure only leaks address space */
}

void gc_wipe(void *memory, size_t size)
{
    explicit_bzero(memory, size);
}
