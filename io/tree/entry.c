#include "io/tree/entry.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/tree/name.h"
#include "kernels/base/numbers.h"

void gc_entry_init(struct gc_entry *entry, const struct gc_walk_entry *found)
{
    memset(entry, 0, offsetof(struct gc_entry, path));
    entry->id = gc_id_of_file(&found->stat);
    entry->size = (uint64_t)found->stat.st_size;
    entry->modified = found->stat.st_mtim;
    entry->mode = found->stat.st_mode;
    entry->followed = gc_id_is_set(found->link);
    entry->length = (uint16_t)(stpcpy(entry->path, found->path) - entry->path);
}

bool gc_may_be_renumbered(int fd, const struct stat *now, struct gc_id before)
{
    /* The numbers are missing from the headers of Linux before 5.17. */
    enum { FUSE = 0x65735546, EXFAT = 0x2011bab0 };
    static const uint32_t types[] = {MSDOS_SUPER_MAGIC,     EXFAT,     FUSE, V9FS_MAGIC,
                                     0xff534d42 /* CIFS */, 0xfe534d42 /* SMB2 */};
    struct statfs system;

    if (gc_id_of_file(now).high != before.high || fstatfs(fd, &system) != 0)
        return false;
    for (size_t i = 0; i < GC_COUNT(types); i++)
        if ((uint32_t)system.f_type == types[i])
            return true;
    return false;
}

static bool is_same_file(const struct gc_entry *entry, const struct gc_input *input)
{
    const struct stat *now = &input->stat;

    if (!S_ISREG(now->st_mode))
        return false;
    if (gc_id_equals(gc_id_of_file(now), entry->id))
        return true;
    return (uint64_t)now->st_size == entry->size && now->st_mtim.tv_sec == entry->modified.tv_sec &&
           now->st_mtim.tv_nsec == entry->modified.tv_nsec &&
           gc_may_be_renumbered(input->fd, now, entry->id);
}

void gc_entry_opener_release(struct gc_entry_opener *opener)
{
    if (opener->length > 0)
        close(opener->fd);
    opener->length = 0;
}

/* The directory that the first `length` bytes of `path` name, or -1. */
static int open_directory(struct gc_entry_opener *opener, const char *path, size_t length)
{
    if (length == 0)
        return AT_FDCWD;
    if (length == opener->length && memcmp(opener->directory, path, length) == 0)
        return opener->fd;
    gc_entry_opener_release(opener);
    *(char *)mempcpy(opener->directory, path, length) = '\0';
    opener->fd = TEMP_FAILURE_RETRY(open(opener->directory, O_PATH | O_DIRECTORY | O_CLOEXEC));
    opener->length = opener->fd < 0 ? 0 : length;
    return opener->fd;
}

gc_status gc_entry_open(struct gc_entry_opener *opener, const struct gc_entry *entry,
                        struct gc_input *input)
{
    /* O_NONBLOCK, in case a FIFO has taken the name. It has no effect on a regular file. */
    int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (entry->followed ? 0 : O_NOFOLLOW);
    const char *leaf = gc_leaf_of(entry->path);
    int directory = open_directory(opener, entry->path, (size_t)(leaf - entry->path));
    int fd = directory == -1 ? -1 : TEMP_FAILURE_RETRY(openat(directory, leaf, flags));

    if (fd < 0)
        return gc_fail_errno("cannot read %s", entry->path);
    gc_status status = gc_input_adopt(input, fd, entry->path);
    if (status != GC_OK || is_same_file(entry, input))
        return status;
    gc_input_close(input);
    return gc_fail_replaced(entry->path);
}

uint64_t gc_descriptor_budget(unsigned each)
{
    enum { SPARE = 12 }; /* the standard streams, a list, spools, a device */
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return UINT64_MAX;
    return gc_max((limit.rlim_cur - gc_min(limit.rlim_cur, SPARE)) / each, 1);
}
