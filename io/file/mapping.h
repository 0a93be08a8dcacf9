/* A mapped part of a file, in which an unreadable page gives an error instead of SIGBUS. */
#ifndef GC_MAPPING_H
#define GC_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

/* Offsets are the file's. Closing a zeroed one is harmless. */
struct gc_mapping {
    const char *name;
    bool writable;
    uint8_t *base;
    uint64_t offset; /* of `base` */
    size_t size, page_size;
    _Atomic bool lost; /* a page faulted and was replaced with zeros */
};

/* An `fd` of -1 maps zeros. */
GC_CHECKED gc_status gc_mapping_open(struct gc_mapping *mapping, const char *name, int fd,
                                     uint64_t offset, size_t size, bool writable);

void gc_mapping_close(struct gc_mapping *mapping);

uint8_t *gc_mapping_at(const struct gc_mapping *mapping, uint64_t offset);

/* Faults in a span's pages with one call, which returns an error where an access gets SIGBUS. */
GC_CHECKED gc_status gc_mapping_populate(const struct gc_mapping *mapping, uint64_t offset,
                                         size_t size);

/* Takes a span's pages out of the process. They stay in the page cache, changes included. */
void gc_mapping_release(const struct gc_mapping *mapping, uint64_t offset, size_t size);

/* A thread may touch only the mappings that it has named here; two NULLs clear them. */
void gc_mapping_guard(struct gc_mapping *first, struct gc_mapping *second);

/*
 * For the program's SIGBUS handler: a file can shrink between populating a page and using it.
 * Returns whether the address lies in a mapping that this thread guards, and the thread may go on.
 */
bool gc_mapping_recover(const void *address);

/* Fails if a page has been lost. */
GC_CHECKED gc_status gc_mapping_check(const struct gc_mapping *mapping);

#endif
