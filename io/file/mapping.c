#include "io/file/mapping.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/base/numbers.h"

#define HUGE_PAGE (2 * GC_MIB)

static _Thread_local struct gc_mapping *volatile guarded[2];

/* Maps zeros over the faulting page, so that the interrupted code can finish. */
bool gc_mapping_recover(const void *address)
{
    int saved = errno;
    bool recovered = false;

    for (size_t i = 0; i < GC_COUNT(guarded) && !recovered; i++) {
        struct gc_mapping *mapping = guarded[i];
        size_t at = mapping ? (uintptr_t)address - (uintptr_t)mapping->base : 0;
        if (!mapping || at >= mapping->size)
            continue;
        mapping->lost = true;
        recovered = mmap(mapping->base + gc_round_down(at, mapping->page_size), mapping->page_size,
                         PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                         0) != MAP_FAILED;
    }
    errno = saved;
    return recovered;
}

gc_status gc_mapping_open(struct gc_mapping *mapping, const char *name, int fd, uint64_t offset,
                          size_t size, bool writable)
{
    *mapping = (struct gc_mapping){
        .name = name, .writable = writable, .page_size = (size_t)sysconf(_SC_PAGESIZE)};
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
    size_t lead = offset % mapping->page_size;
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
    (void)advise(mapping, offset, size, MADV_DONTNEED); /* munmap() frees them anyway */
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
