#include "io/file/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file/attributes.h"
#include "io/file/copy_in.h"
#include "io/file/descriptor.h"

static gc_status begin_in_tmpdir(struct gc_staging *staging)
{
    const char *path = getenv("TMPDIR");

    if (!path || !*path)
        path = P_tmpdir;

    gc_status status = GC_OK;
    int directory = TEMP_FAILURE_RETRY(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (directory < 0 ||
        !gc_temporary_create_scratch(&staging->temporary, directory, staging->hooks))
        status = gc_fail_errno("cannot create a temporary for %s, beside it or in %s",
                               staging->to.name, path);
    if (directory >= 0)
        close(directory);
    return status;
}

gc_status gc_staging_begin(struct gc_staging *staging, const struct gc_output_options *options)
{
    struct gc_destination *to = &staging->to;

    staging->hooks = gc_hooks_or_none(options->hooks);
    staging->sync = options->sync;
    staging->private = options->private || options->secret;
    staging->secret = options->secret;
    staging->exclusive = options->exclusive;
    staging->has_like = options->like != NULL;
    if (options->like)
        staging->like = *options->like;

    if (to->kind == GC_TO_INODE)
        return gc_temporary_create_scratch(&staging->temporary, to->directory, staging->hooks)
                   ? GC_OK
                   : begin_in_tmpdir(staging);

    bool private = to->kind == GC_TO_FILE || staging->private || options->like;
    if (gc_temporary_create(&staging->temporary, to->directory, private ? 0600 : 0666,
                            staging->hooks))
        return GC_OK;
    if (to->kind != GC_TO_FILE || !gc_is_refusal(errno))
        return gc_fail_to_create(to->name);
    to->kind = GC_TO_INODE;
    return begin_in_tmpdir(staging);
}

bool gc_staging_will_sync(const struct gc_staging *staging)
{
    enum gc_destination_kind kind = staging->to.kind;

    if (kind == GC_TO_INODE || staging->sync == GC_SYNC_NEVER)
        return false;
    return kind != GC_TO_NEW || staging->sync == GC_SYNC_ALWAYS;
}

/* Turns to copying in if the temporary cannot become all that the old file is. */
static bool inherit_attributes(struct gc_staging *staging)
{
    struct stat old;

    if (fstat(staging->to.fd, &old) != 0)
        return false;
    if (staging->private)
        old.st_mode &= S_IRWXU;
    if (old.st_nlink <= 1 && gc_attributes_copy(staging->temporary.fd, staging->to.fd, &old))
        return true;
    if (old.st_nlink <= 1 && !gc_is_refusal(errno))
        return false;
    staging->to.kind = GC_TO_INODE;
    return true;
}

/* FAT and its like refuse modes, and have none to get wrong. */
static bool set_mode(int fd, mode_t mode)
{
    return fchmod(fd, mode) == 0 || gc_is_refusal(errno);
}

static bool set_attributes(struct gc_staging *staging)
{
    int fd = staging->temporary.fd;
    mode_t mode;

    if (staging->to.kind == GC_TO_INODE)
        return true;
    if (staging->to.kind == GC_TO_FILE)
        return inherit_attributes(staging);
    if (staging->private)
        return true;
    if (staging->has_like) {
        const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, staging->like.st_mtim};
        return set_mode(fd, staging->like.st_mode & ACCESSPERMS) &&
               (futimens(fd, times) == 0 || gc_is_refusal(errno));
    }
    return !gc_temporary_is_hidden(&staging->temporary) ||
           (gc_temporary_find_usual_mode(&staging->temporary, &mode) && set_mode(fd, mode));
}

/* A rename can reach the disk before the data, and a power cut would then leave neither file. */
static bool sync_data(const struct gc_staging *staging)
{
    return !gc_staging_will_sync(staging) ||
           TEMP_FAILURE_RETRY(fdatasync(staging->temporary.fd)) == 0 || errno == EINVAL;
}

/* The file again, for its link count and mode, and then the directory. */
static bool sync_name(const struct gc_staging *staging)
{
    if (TEMP_FAILURE_RETRY(fsync(staging->temporary.fd)) != 0 && errno != EINVAL)
        return false;

    int directory = TEMP_FAILURE_RETRY(openat(staging->to.directory, ".", O_RDONLY | O_CLOEXEC));
    if (directory < 0) /* one may write a directory that one may not read */
        return syncfs(staging->temporary.fd) == 0;

    bool synced = TEMP_FAILURE_RETRY(fsync(directory)) == 0 || errno == EINVAL;
    close(directory);
    return synced;
}

static bool take_name(struct gc_staging *staging)
{
    struct gc_destination *to = &staging->to;

    if (to->kind == GC_TO_NEW) {
        if (gc_temporary_name(&staging->temporary, to->leaf))
            return true;
        if (staging->secret || (errno == EEXIST ? staging->exclusive : !gc_is_refusal(errno)))
            return false;
        to->kind = GC_TO_ENTRY; /* the name has been taken meanwhile, or may have been */
        if (!sync_data(staging))
            return false;
    }
    return gc_temporary_replace(&staging->temporary, to->leaf);
}

static gc_status put_in_place(struct gc_staging *staging, uint64_t size)
{
    struct gc_destination *to = &staging->to;

    if (to->kind != GC_TO_INODE) {
        if (take_name(staging)) {
            if (staging->sync != GC_SYNC_ALWAYS || sync_name(staging))
                return GC_OK;
            return gc_fail_errno("%s was %s, but may not survive a power cut", to->name,
                                 to->kind == GC_TO_NEW ? "created" : "replaced");
        }
        /* EBUSY is how a bind-mounted file shows itself. */
        if (to->kind != GC_TO_FILE || (errno != EBUSY && !gc_is_refusal(errno)))
            return gc_fail_to_write(to->name);
    }
    gc_temporary_unlink(&staging->temporary);
    if (staging->private && !set_mode(to->fd, 0600))
        return gc_fail_to_write(to->name);
    return gc_copy_in(to, staging->temporary.fd, size, staging->sync != GC_SYNC_NEVER);
}

gc_status gc_staging_commit(struct gc_staging *staging, uint64_t size)
{
    if (!set_attributes(staging) || !sync_data(staging))
        return gc_fail_to_write(staging->to.name);

    staging->hooks->hold();
    gc_status status = put_in_place(staging, size);
    if (status == GC_OK)
        staging->hooks->committed();
    staging->hooks->release();
    return status;
}
