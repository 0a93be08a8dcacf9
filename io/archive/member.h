/* One entry of an archive, apart from its data. */
#ifndef GC_MEMBER_H
#define GC_MEMBER_H

#include <sys/stat.h>
#include <time.h>

#include "io/file/buffer.h"
#include "io/tree/name.h"

enum { GC_TAR_BLOCK = 512 };

/* The letters that tar -tv shows, which the index stores too. */
enum gc_member_type {
    GC_MEMBER_FILE = '-',
    GC_MEMBER_DIRECTORY = 'd',
    GC_MEMBER_SYMLINK = 'l',
    GC_MEMBER_HARD_LINK = 'h',
    GC_MEMBER_FIFO = 'p',
    GC_MEMBER_CHARACTER_DEVICE = 'c',
    GC_MEMBER_BLOCK_DEVICE = 'b',
};

/* A part of a file that is not a hole. */
struct gc_region {
    uint64_t offset, size;
};

/* It owns none of what it points to. */
struct gc_member {
    enum gc_member_type type;
    uint32_t mode; /* the low 12 bits */
    uint32_t uid, gid;
    uint64_t size; /* of a file, holes included; a device's number; otherwise 0 */
    struct timespec modified;
    const char *name;                  /* with no slash at its end */
    const char *target, *user, *group; /* each may be empty */
    uint64_t offset, length;           /* of its headers, data and padding in the tar */

    /* The index holds none of the rest. */
    const uint8_t *attributes; /* see gc_attribute_append() */
    size_t attributes_size;
    const struct gc_region *regions; /* of a file, in order; their data is what the tar stores */
    size_t region_count;
};

/* 0 for a type that tar cannot hold. */
enum gc_member_type gc_member_type_of(mode_t mode);

/* The S_IFMT bits. A hard link has those of a file. */
mode_t gc_member_format(const struct gc_member *member);

static inline bool gc_member_is_device(const struct gc_member *member)
{
    return member->type == GC_MEMBER_CHARACTER_DEVICE || member->type == GC_MEMBER_BLOCK_DEVICE;
}

/*
 * Where a stored name is restored: without "." or a leading slash, and empty for the top directory.
 * A name with ".." in it, or one that is too long for a path, is refused.
 */
GC_CHECKED gc_status gc_member_path(struct gc_name *path, const char *name);

/* The sum of its regions. */
uint64_t gc_member_data_size(const struct gc_member *member);

/* A copy with its name, target and attributes, and no more, to be given to free(); or NULL. */
struct gc_member *gc_member_copy(const struct gc_member *member);

/* An extended attribute. An ACL is one too, in the form that Linux gives it. */
struct gc_attribute {
    const char *name;
    const void *value;
    size_t size;
};

GC_CHECKED gc_status gc_attribute_append(struct gc_buffer *list, struct gc_attribute attribute);

/* Takes the member's attribute at *at, which starts as 0, if there is one. */
bool gc_attribute_next(const struct gc_member *member, size_t *at, struct gc_attribute *attribute);

#endif
