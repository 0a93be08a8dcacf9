#include "io/file/attributes.h"

#include <errno.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/file/descriptor.h"

#define ACL "system.posix_acl_access"

struct buffers {
    char names[XATTR_LIST_MAX];
    char wanted[XATTR_SIZE_MAX], present[XATTR_SIZE_MAX];
};

/* Capabilities and signatures apply to the old contents; a write would invalidate them too. */
static bool describes_contents(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

static bool copy_extended(int to, int from, const char *name, struct buffers *buffers)
{
    ssize_t size = fgetxattr(from, name, buffers->wanted, sizeof buffers->wanted);

    if (size < 0)
        return errno == ENODATA;

    /* Setting a security label needs a privilege, even if it is the same label. */
    ssize_t present = fgetxattr(to, name, buffers->present, sizeof buffers->present);
    if (present < 0 && errno != ENODATA)
        return false;
    if (present == size && memcmp(buffers->wanted, buffers->present, (size_t)size) == 0)
        return true;
    return fsetxattr(to, name, buffers->wanted, (size_t)size, 0) == 0;
}

/* The directory's default ACL may have let in users whom the old file kept out. */
static bool drop_inherited_acl(int fd)
{
    return fremovexattr(fd, ACL) == 0 || errno == ENODATA || errno == EOPNOTSUPP || errno == ENOSYS;
}

/*
 * Whether the failure to list the old file's extended attributes means that there are none. rclone
 * answers with EIO, which is told from a real I/O error by getting it for the new file as well.
 */
static bool are_unsupported(int new_file)
{
    if (errno != EIO)
        return errno == EOPNOTSUPP || errno == ENOSYS;
    return gc_is_on_fuse(new_file) && flistxattr(new_file, NULL, 0) < 0;
}

static bool copy_all_extended(int to, int from)
{
    ssize_t size = flistxattr(from, NULL, 0);

    if (size < 0)
        return are_unsupported(to);
    if (!drop_inherited_acl(to))
        return false;
    if (size == 0)
        return true;

    struct buffers *buffers = malloc(sizeof *buffers);
    if (!buffers)
        return false;
    size = flistxattr(from, buffers->names, sizeof buffers->names);

    bool copied = size >= 0;
    for (char *name = buffers->names; copied && name < buffers->names + size;
         name += strlen(name) + 1)
        copied = describes_contents(name) || copy_extended(to, from, name, buffers);
    free(buffers);
    return copied;
}

/* The owner comes first, so that the permissions never apply to the wrong group. */
bool gc_attributes_copy(int to, int from, const struct stat *from_stat)
{
    struct stat now;

    if (fstat(to, &now) != 0)
        return false;
    if ((now.st_uid != from_stat->st_uid || now.st_gid != from_stat->st_gid) &&
        fchown(to, from_stat->st_uid, from_stat->st_gid) != 0)
        return false;
    if (!copy_all_extended(to, from))
        return false;

    /* A file system that gives every file the same mode may refuse to set even that one. */
    return fchmod(to, from_stat->st_mode & ALLPERMS) == 0 ||
           (gc_is_refusal(errno) && fstat(to, &now) == 0 && now.st_mode == from_stat->st_mode);
}
