#include "pinned/pinned.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "pinned/secret.h"

/* Callers hold only a plain pointer, so what it takes to free one is kept here. */
struct allocation {
    char *memory;
    size_t size;
    const struct gc_pinner *pinner; /* NULL for plain pages */
    void *handle;
    bool abandoned; /* a driver of the parent process pinned it */
    struct allocation *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation *allocations;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

/* A driver's memory may be shared with the parent, or missing: the child must leave it alone. */
static void after_fork_in_child(void)
{
    for (struct allocation *each = allocations; each; each = each->next) {
        each->abandoned |= each->pinner != NULL;
        each->pinner = NULL;
    }
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void *gc_pages_alloc(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;

    /* These are only hints, so failure is harmless. Huge pages halve the time that pinning takes.
     */
    (void)madvise(pages, size, MADV_HUGEPAGE);
    (void)madvise(pages, size, MADV_DONTDUMP);
    (void)mlock2(pages, size, MLOCK_ONFAULT);
    return pages;
}

void gc_pages_free(void *pages, size_t size)
{
    (void)munmap(pages, size); /* a failure only leaks address space */
}

void *gc_pinned_alloc(const struct gc_pinner *pinner, size_t size)
{
    struct allocation *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->size = size ? size : 1;
    if (pinner)
        made->memory = pinner->allocate(pinner->context, made->size, &made->handle);
    if (made->memory)
        made->pinner = pinner;
    else
        made->memory = gc_pages_alloc(made->size);
    if (!made->memory) {
        free(made);
        return NULL;
    }

    pthread_mutex_lock(&lock);
    made->next = allocations;
    allocations = made;
    pthread_mutex_unlock(&lock);
    return made->memory;
}

void gc_pinned_free(void *memory)
{
    pthread_mutex_lock(&lock);
    struct allocation **link = &allocations;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    struct allocation *old = *link;
    if (old)
        *link = old->next;
    pthread_mutex_unlock(&lock);
    if (!old)
        return;

    if (old->pinner) {
        gc_wipe(memory, old->size);
        old->pinner->release(old->pinner->context, memory, old->size, old->handle);
    } else if (!old->abandoned) {
        gc_pages_free(memory, old->size);
    }
    free(old);
}

bool gc_pinned_by(const struct gc_pinner *pinner, const void *span, size_t size)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const struct allocation *each = allocations; each && !found; each = each->next) {
        uintptr_t at = (uintptr_t)span - (uintptr_t)each->memory;
        found = each->pinner == pinner && at < each->size && size <= each->size - at;
    }
    pthread_mutex_unlock(&lock);
    return found;
}
