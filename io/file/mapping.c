#include "io/file/mapping.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/base/numbers.h"

#define HUGE_PAGE (2 * GC_MIB)

static size_t page_size;
static int handler_error;
static _Thread_local struct gc_mapping *volatile guarded[2];

/*
 * A file can shrink between populating a page and using it. The handler puts a page of zeros in its
 * place and returns, so whatever was running, libcrypto too, comes to its normal end.
 */
static void on_bus_error(int number, siginfo_t *info, void *unused)
{
    int saved = errno;
    (void)unused;
    for (size_t i = 0; i < GC_COUNT(guarded) && info->si_code > 0; i++) {
        struct gc_mapping *mapping = guarded[i];
        size_t at = mapping ? (uintptr_t)info->si_addr - (uintptr_t)mapping->base : 0;
        if (!mapping || at >= mapping->size)
            continue;
        mapping->lost = true;
        if (mmap(mapping->base + gc_round_down(at, page_size), page_size, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
            errno = saved;
            return;
        }
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void install_handler(void)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    handler_error = sigaction(SIGBUS, &action, NULL) == 0 ? 0 : errno;
}

gc_status gc_mapping_open(struct gc_mapping *mapping, const char *name, int fd, uint64_t offset,
                          size_t size, bool writable)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    errno = handler_error;
    if (handler_error)
        return gc_fail_errno("cannot catch SIGBUS");

    *mapping = (struct gc_mapping){.name = name, .writable = writable};
    mapping->offset = gc_round_down(offset, HUGE_PAGE);
    mapping->size = offset - mapping->offset + gc_max(size, 1);
    void *base = mmap(NULL, mapping->size, writable ? PROT_READ | PROT_WRITE : PROT_READ,
                      fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd,
                      fd < 0 ? 0 : (off_t)mapping->offset);
    if (base == MAP_FAILED)
        return gc_fail_errno("%s: cannot map", name);
    mapping->base = base;

    /*
     * Advice only. Large pages spare the kernel most of its work for each byte, and make its reads
     * long. Without the second, newer kernels take the workers' faults for random access, and fall
     * back to one small page a fault.
     */
    (void)madvise(base, mapping->size, MADV_HUGEPAGE);
    (void)madvise(base, mapping->size, MADV_SEQUENTIAL);
    return GC_OK;
}

void gc_mapping_close(struct gc_mapping *mapping)
{
    if (mapping->base)
        (void)munmap(mapping->base, mapping->size); /* a failure only leaks address space */
    mapping->base = NULL;
}

uint8_t *gc_mapping_at(const struct gc_mapping *mapping, uint64_t offset)
{
    return mapping->base + (offset - mapping->offset);
}

static int advise(const struct gc_mapping *mapping, uint64_t offset, size_t size, int advice)
{
    size_t lead = offset % page_size;
    return size ? madvise(gc_mapping_at(mapping, offset - lead), lead + size, advice) : 0;
}

static gc_status fail_lost(const struct gc_mapping *mapping)
{
    if (mapping->writable)
        return gc_fail(GC_ERR_NO_SPACE, "%s: cannot write: the disk is full or failing",
                       mapping->name);
    return gc_fail(GC_ERR_SYSTEM, "%s: cannot read: the file has shrunk, or the disk is failing",
                   mapping->name);
}

gc_status gc_mapping_populate(const struct gc_mapping *mapping, uint64_t offset, size_t size)
{
    int advice = mapping->writable ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    while (advise(mapping, offset, size, advice) != 0) {
        if (errno == EFAULT)
            return fail_lost(mapping);
        if (errno != EINTR)
            return gc_fail_errno("%s: cannot bring mapped pages in", mapping->name);
    }
    return GC_OK;
}

void gc_mapping_release(const struct gc_mapping *mapping, uint64_t offset, size_t size)
{
    (void)advise(mapping, offset, size, MADV_DONTNEED); /* else they go with the mapping */
}

void gc_mapping_guard(struct gc_mapping *first, struct gc_mapping *second)
{
    guarded[0] = first;
    guarded[1] = second;
}

gc_status gc_mapping_check(const struct gc_mapping *mapping)
{
    return mapping->lost ? fail_lost(mapping) : GC_OK;
}
