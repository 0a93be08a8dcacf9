#include "io/file/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/file/descriptor.h"

enum { MAX_LINKS = 40 }; /* as in the kernel */

static gc_status refuse(const struct gc_destination *to, int error)
{
    errno = error;
    return gc_fail_to_create(to->name);
}

/* Only files and block devices count: a terminal or /dev/null may be both input and output. */
static bool is_same_storage(const struct stat *a, const struct stat *b)
{
    if (S_ISBLK(a->st_mode) && S_ISBLK(b->st_mode))
        return a->st_rdev == b->st_rdev;
    return S_ISREG(a->st_mode) && S_ISREG(b->st_mode) && gc_is_same_inode(a, b);
}

static gc_status guard(const struct gc_destination *to, const struct stat *found,
                       const struct gc_output_options *options)
{
    for (size_t i = 0; i < options->guarded_count; i++)
        if (is_same_storage(found, &options->guarded[i].stat))
            return gc_fail(GC_ERR_ARGUMENT, "cannot write %s: it is the same file as %s", to->name,
                           options->guarded[i].role);
    return GC_OK;
}

/* A duplicate shares the offset and O_APPEND, which opening /proc/self/fd/N would lose. */
static gc_status inherit(struct gc_destination *to, int fd, const struct gc_output_options *options)
{
    struct stat found;
    int flags = fcntl(fd, F_GETFL);

    to->kind = GC_TO_STREAM;
    if (flags < 0 || fstat(fd, &found) != 0)
        return gc_fail_to_write(to->name);
    if ((flags & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return gc_fail_to_write(to->name);
    }
    to->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (to->fd < 0)
        return gc_fail_to_write(to->name);
    gc_widen_pipe(to->fd, &found);
    return guard(to, &found, options);
}

static gc_status admit(const struct gc_destination *to, const struct stat *found,
                       const struct gc_output_options *options)
{
    if (options->rewrite && !gc_is_unchanged(found, options->like))
        return gc_fail_changed(to->name);
    if (options->rewrite && found->st_nlink > 1)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s has hard links, so a rename cannot replace it",
                       to->name);
    return options->secret && S_ISREG(found->st_mode) ? refuse(to, EEXIST)
                                                      : guard(to, found, options);
}

/*
 * A file that will be replaced is needed only for its attributes. Opening it for writing would make
 * overlayfs copy it, and rclone upload it later, over its replacement. In case of doubt it is
 * opened for writing all the same, since that is the one sure test of permission.
 */
static bool needs_only_reading(const struct gc_destination *to, const struct stat *seen)
{
    return S_ISREG(seen->st_mode) && seen->st_nlink == 1 &&
           (seen->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) &&
           faccessat(to->directory, to->leaf, R_OK | W_OK, AT_EACCESS) == 0;
}

/* `regular` is the kind that the destination gets if it is a regular file with one link. */
static gc_status open_existing(struct gc_destination *to, const struct stat *seen,
                               enum gc_destination_kind regular,
                               const struct gc_output_options *options)
{
    struct stat found;

    gc_status status = admit(to, seen, options);
    if (status != GC_OK)
        return status;

    to->writable = !options->rewrite && (regular != GC_TO_FILE || !needs_only_reading(to, seen));
    int flags = (to->writable ? O_WRONLY : O_RDONLY) | O_NOCTTY | O_CLOEXEC |
                (regular == GC_TO_FILE ? O_NOFOLLOW : 0);

    /* Only with O_CREAT does the kernel refuse what another user has planted in /tmp. */
    if (seen->st_uid != geteuid())
        flags |= O_CREAT;
    to->fd = TEMP_FAILURE_RETRY(openat(to->directory, to->leaf, flags, 0600));
    if (to->fd < 0 || fstat(to->fd, &found) != 0)
        return gc_fail_to_create(to->name);

    gc_widen_pipe(to->fd, &found);
    to->size = (uint64_t)found.st_size;
    to->kind = !S_ISREG(found.st_mode) ? GC_TO_STREAM : found.st_nlink > 1 ? GC_TO_INODE : regular;
    return admit(to, &found, options); /* another run may have replaced it meanwhile */
}

static gc_status set_leaf(struct gc_destination *to, const char *leaf)
{
    size_t length = strlen(leaf);

    if (length > NAME_MAX)
        return refuse(to, ENAMETOOLONG);
    memcpy(to->leaf, leaf, length + 1);
    return GC_OK;
}

/* Moves `directory` and `leaf` along a path, without following a link at its end. */
static gc_status walk(struct gc_destination *to, const char *path)
{
    const char *slash = strrchr(path, '/');
    char parent[PATH_MAX];

    if (!slash)
        return *path ? set_leaf(to, path) : refuse(to, ENOENT);
    if (slash[1] == '\0')
        return refuse(to, EISDIR);
    if (slash - path + 1 >= PATH_MAX)
        return refuse(to, ENAMETOOLONG);
    snprintf(parent, sizeof parent, "%.*s", (int)(slash - path + 1), path);

    int directory =
        TEMP_FAILURE_RETRY(openat(to->directory, parent, O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (directory < 0)
        return gc_fail_to_create(to->name);
    if (to->owns_directory)
        close(to->directory);
    to->directory = directory;
    to->owns_directory = true;
    return set_leaf(to, slash + 1);
}

static gc_status follow_link(struct gc_destination *to)
{
    char target[PATH_MAX];
    struct stat ignored;

    /* Lets the kernel refuse a link that it would not follow itself (fs.protected_symlinks). */
    if (fstatat(to->directory, to->leaf, &ignored, 0) != 0 && errno != ENOENT)
        return gc_fail_to_create(to->name);

    ssize_t length = readlinkat(to->directory, to->leaf, target, sizeof target - 1);
    if (length < 0)
        return gc_fail_to_create(to->name);
    target[length] = '\0';
    return walk(to, target);
}

/* A link in /proc refers to an open file, which the path that it shows may no longer name. */
static gc_status open_through_proc(struct gc_destination *to,
                                   const struct gc_output_options *options)
{
    struct stat ours, here, found;

    if (stat("/proc/self/fd", &ours) != 0 || fstatat(to->directory, "", &here, AT_EMPTY_PATH) != 0)
        return gc_fail_to_create(to->name);
    if (gc_is_same_inode(&ours, &here)) {
        int fd = (int)strtol(to->leaf, NULL, 10);
        bool inherited = fcntl(fd, F_GETFD) == 0; /* our own all have FD_CLOEXEC */
        return inherited || options->plain_path ? inherit(to, fd, options) : refuse(to, EBADF);
    }
    if (fstatat(to->directory, to->leaf, &found, 0) != 0)
        return gc_fail_to_create(to->name);
    return open_existing(to, &found, GC_TO_INODE, options);
}

static gc_status resolve(struct gc_destination *to, const struct gc_output_options *options)
{
    for (int links = 0; links <= MAX_LINKS; links++) {
        struct stat found;
        struct statfs system;

        if (fstatat(to->directory, to->leaf, &found, AT_SYMLINK_NOFOLLOW) != 0) {
            if (errno != ENOENT)
                return gc_fail_to_create(to->name);
            return options->secret && links > 0 ? refuse(to, EEXIST) : GC_OK; /* a dangling link */
        }
        if (!S_ISLNK(found.st_mode))
            return open_existing(to, &found, GC_TO_FILE, options);
        if ((to->owns_directory ? fstatfs(to->directory, &system) : statfs(".", &system)) != 0)
            return gc_fail_to_create(to->name);
        if (system.f_type == PROC_SUPER_MAGIC)
            return open_through_proc(to, options);

        gc_status status = follow_link(to);
        if (status != GC_OK)
            return status;
    }
    return refuse(to, ELOOP);
}

gc_status gc_destination_open(struct gc_destination *to, const char *path,
                              const struct gc_output_options *options)
{
    *to = (struct gc_destination){.kind = GC_TO_NEW, .name = path, .fd = -1, .directory = AT_FDCWD};
    if (!options->plain_path && gc_is_standard_stream(path)) {
        to->name = "standard output";
        return inherit(to, STDOUT_FILENO, options);
    }

    gc_status status = walk(to, path);
    return status == GC_OK ? resolve(to, options) : status;
}

gc_status gc_destination_open_entry(struct gc_destination *to, int directory, const char *leaf,
                                    const char *name, const struct gc_output_options *options)
{
    struct stat found;

    *to =
        (struct gc_destination){.kind = GC_TO_NEW, .name = name, .fd = -1, .directory = directory};
    gc_status status = set_leaf(to, leaf);
    if (status != GC_OK)
        return status;
    if (fstatat(directory, leaf, &found, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? GC_OK : gc_fail_to_create(name);
    if (options->secret || options->exclusive)
        return refuse(to, EEXIST);
    if (S_ISDIR(found.st_mode))
        return refuse(to, EISDIR);
    to->kind = GC_TO_ENTRY;
    to->size = S_ISREG(found.st_mode) ? (uint64_t)found.st_size : 0;
    return guard(to, &found, options);
}

void gc_destination_close_file(struct gc_destination *to)
{
    if (to->fd >= 0)
        close(to->fd);
    to->fd = -1;
    to->writable = false;
}

bool gc_destination_make_writable(struct gc_destination *to)
{
    if (to->writable)
        return true;
    gc_destination_close_file(to);

    /* O_NONBLOCK, in case a FIFO has taken the file's place. */
    to->fd = TEMP_FAILURE_RETRY(
        openat(to->directory, to->leaf, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    to->writable = to->fd >= 0;
    return to->writable;
}

void gc_destination_close(struct gc_destination *to)
{
    gc_destination_close_file(to);
    if (to->owns_directory)
        close(to->directory);
}
