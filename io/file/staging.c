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

    int directory = TEMP_FAILURE_RETRY(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
    gc_status status = GC_OK;
    if (directory < 0 || !gc_temporary_create(&staging->temporary, directory, 0600, staging->hooks))
        status = gc_fail_errno("cannot create a temporary for %s, beside it or in %s",
                               staging->to.name, path);
    gc_temporary_discard(&staging->temporary);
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
    staging->exclusive = options->exclusive || options->secret;
    staging->has_like = options->like != NULL;
    if (options->like)
        staging->like = *options->like;
    staging->rewrite = options->rewrite;
    if (staging->rewrite && to->kind != GC_TO_FILE)
        return gc_fail_changed(to->name);

    bool is_public =
        !staging->private && !options->like && (to->kind == GC_TO_NEW || to->kind == GC_TO_ENTRY);
    bool created = gc_temporary_create(&staging->temporary, to->directory, is_public ? 0666 : 0600,
                                       staging->hooks);
    if (!created && to->kind == GC_TO_FILE && !staging->rewrite && gc_is_refusal(errno))
        to->kind = GC_TO_INODE;
    if (to->kind != GC_TO_INODE)
        return created ? GC_OK : gc_fail_to_create(to->name);

    /* The staging file of a copy is only read back, so it needs no name and can be anywhere. */
    gc_status status = created ? GC_OK : begin_in_tmpdir(staging);
    gc_temporary_unlink(&staging->temporary);
    if (status == GC_OK && !gc_destination_make_writable(to)) {
        status = gc_fail_to_create(to->name);
        close(staging->temporary.fd);
    }
    return status;
}

bool gc_staging_will_sync(const struct gc_staging *staging)
{
    enum gc_destination_kind kind = staging->to.kind;

    if (kind == GC_TO_INODE || staging->sync == GC_SYNC_NEVER)
        return false;
    return kind != GC_TO_NEW || staging->sync == GC_SYNC_ALWAYS;
}

/* Switches to a copy if the staging file cannot take over the old file's links and attributes. */
static bool inherit_attributes(struct gc_staging *staging)
{
    struct stat old;

    if (fstat(staging->to.fd, &old) != 0)
        return false;
    if (staging->private)
        old.st_mode &= S_IFMT | S_IRWXU;
    if (old.st_nlink <= 1 && gc_attributes_copy(staging->temporary.fd, staging->to.fd, &old)) {
        /* FUSE and NFS move an open file aside before a rename, and lose it if that then fails. */
        gc_destination_close_file(&staging->to);
        return true;
    }
    if (old.st_nlink <= 1 && !gc_is_refusal(errno))
        return false;
    staging->to.kind = GC_TO_INODE;
    return true;
}

/* A file system without modes, such as FAT, may refuse; there is then no mode to get wrong. */
static bool set_mode(int fd, mode_t mode)
{
    return fchmod(fd, mode) == 0 || gc_is_refusal(errno);
}

static bool set_mode_and_time(int fd, const struct stat *like)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, like->st_mtim};

    return set_mode(fd, like->st_mode & ACCESSPERMS) &&
           (futimens(fd, times) == 0 || gc_is_refusal(errno));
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
    if (staging->has_like)
        return set_mode_and_time(fd, &staging->like);
    return !gc_temporary_is_hidden(&staging->temporary) ||
           (gc_temporary_find_usual_mode(&staging->temporary, &mode) && set_mode(fd, mode));
}

/* A rename can reach the disk before the data, and a power cut would then leave neither file. */
static bool sync_data(const struct gc_staging *staging)
{
    return !gc_staging_will_sync(staging) ||
           TEMP_FAILURE_RETRY(fdatasync(staging->temporary.fd)) == 0 || errno == EINVAL;
}

/* Syncs the file again, for its link count and mode, and then its directory. */
static bool sync_name(const struct gc_staging *staging, int fd)
{
    if (TEMP_FAILURE_RETRY(fsync(fd)) != 0 && errno != EINVAL)
        return false;

    int directory = TEMP_FAILURE_RETRY(openat(staging->to.directory, ".", O_RDONLY | O_CLOEXEC));
    if (directory < 0) /* the directory may be writable but not readable */
        return syncfs(fd) == 0;

    bool synced = TEMP_FAILURE_RETRY(fsync(directory)) == 0 || errno == EINVAL;
    close(directory);
    return synced;
}

/* The last step of a commit, once `fd` is the file at the destination. */
static gc_status conclude(const struct gc_staging *staging, int fd)
{
    if (staging->sync == GC_SYNC_ALWAYS && staging->to.kind != GC_TO_INODE &&
        !sync_name(staging, fd))
        return gc_fail_errno("%s was %s, but may not survive a power cut", staging->to.name,
                             staging->to.kind == GC_TO_NEW ? "created" : "replaced");
    staging->hooks->committed();
    return GC_OK;
}

static bool link_or_rename(struct gc_staging *staging)
{
    struct gc_destination *to = &staging->to;

    if (to->kind == GC_TO_NEW) {
        if (gc_temporary_publish(&staging->temporary, to->leaf, staging->exclusive))
            return true;
        if (errno != EEXIST || staging->exclusive)
            return false;
        to->kind = GC_TO_ENTRY; /* another process has created the file meanwhile */
        if (!sync_data(staging))
            return false;
    }
    if (gc_temporary_replace(&staging->temporary, to->leaf))
        return true;

    /*
     * Some file systems remove the old file first and rename second; FUSE does if any process has
     * it open. This retry works if only the second step failed, and refreshes the cached entry.
     */
    int error = errno;
    if (gc_temporary_is_hidden(&staging->temporary) &&
        gc_temporary_publish(&staging->temporary, to->leaf, false))
        return true;
    errno = error;
    return false;
}

/* Whether a failed rename has left the staging file as the only version. Keeps errno. */
static bool lost_old_file(const struct gc_staging *staging)
{
    const struct gc_destination *to = &staging->to;
    struct stat ignored;
    int saved = errno;
    bool lost = to->kind != GC_TO_NEW && gc_temporary_is_hidden(&staging->temporary) &&
                fstatat(to->directory, to->leaf, &ignored, AT_SYMLINK_NOFOLLOW) != 0;

    errno = saved;
    return lost;
}

/* GC_ERR_UNSUPPORTED means that renaming is not allowed here, and that a copy may work. */
static gc_status commit_by_rename(struct gc_staging *staging)
{
    const struct gc_destination *to = &staging->to;

    if (link_or_rename(staging))
        return conclude(staging, staging->temporary.fd);
    if (lost_old_file(staging)) {
        gc_status status =
            gc_fail_errno("%s may be lost, and its new version is kept beside it as %s: renaming "
                          "failed",
                          to->name, staging->temporary.hidden);
        gc_temporary_forget(&staging->temporary);
        return status;
    }

    /* Renaming over a bind-mounted file fails with EBUSY. */
    if (to->kind != GC_TO_ENTRY && (errno == EBUSY || gc_is_refusal(errno)))
        return GC_ERR_UNSUPPORTED;
    return gc_fail_to_write(to->name);
}

/* Takes the lock before it holds signals, so that a run that has to wait can be interrupted. */
static gc_status commit_by_overwriting(struct gc_staging *staging, uint64_t size)
{
    struct gc_destination *to = &staging->to;

    to->kind = GC_TO_INODE;
    if (!gc_destination_make_writable(to) || !gc_copy_in_lock(to))
        return gc_fail_to_write(to->name);

    staging->hooks->hold();
    gc_status status =
        staging->private && !set_mode(to->fd, 0600)
            ? gc_fail_to_write(to->name)
            : gc_copy_in(to, staging->temporary.fd, size, staging->sync != GC_SYNC_NEVER);
    gc_copy_in_unlock(to);
    if (status == GC_OK)
        status = conclude(staging, to->fd);
    staging->hooks->release();
    return status;
}

/* A new file where nothing may be renamed or linked. Call it with signals held. */
static gc_status commit_by_creating(struct gc_staging *staging, uint64_t size)
{
    struct gc_destination *to = &staging->to;
    mode_t mode = staging->private || staging->has_like ? 0600 : 0666;

    to->fd = TEMP_FAILURE_RETRY(
        openat(to->directory, to->leaf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (to->fd < 0)
        return gc_fail_to_create(to->name);

    gc_status status = gc_copy_in_lock(to) ? gc_copy_in(to, staging->temporary.fd, size, false)
                                           : gc_fail_to_write(to->name);
    gc_copy_in_unlock(to);
    if (status == GC_OK && staging->has_like && !set_mode_and_time(to->fd, &staging->like))
        status = gc_fail_to_write(to->name);
    if (status == GC_OK)
        return conclude(staging, to->fd);
    gc_destination_close_file(to);
    unlinkat(to->directory, to->leaf, 0);
    return status;
}

/* rsync compares whole seconds, so a file that is rewritten within one would pass for the old. */
static bool advance_time(const struct gc_staging *staging)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {staging->like.st_mtime + 1, 0}};
    struct stat now;

    return fstat(staging->temporary.fd, &now) == 0 &&
           (now.st_mtime != staging->like.st_mtime || futimens(staging->temporary.fd, times) == 0 ||
            gc_is_refusal(errno));
}

static gc_status commit_rewrite(struct gc_staging *staging)
{
    const struct gc_destination *to = &staging->to;
    struct stat old;

    if (!advance_time(staging) || !inherit_attributes(staging) || !sync_data(staging) ||
        fstatat(to->directory, to->leaf, &old, AT_SYMLINK_NOFOLLOW) != 0)
        return gc_fail_to_write(to->name);
    if (!gc_is_unchanged(&old, &staging->like))
        return gc_fail_changed(to->name);
    if (to->kind != GC_TO_FILE)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "cannot give a new %s the owner and attributes of the old", to->name);

    staging->hooks->hold();
    gc_status status = commit_by_rename(staging);
    if (status == GC_ERR_UNSUPPORTED)
        status = gc_fail_errno("cannot replace %s by a rename%s", to->name,
                               errno == EBUSY ? ", since it is a mount point" : "");
    staging->hooks->release();
    return status;
}

gc_status gc_staging_commit(struct gc_staging *staging, uint64_t size)
{
    if (staging->rewrite)
        return commit_rewrite(staging);
    if (!set_attributes(staging) || !sync_data(staging))
        return gc_fail_to_write(staging->to.name);

    if (staging->to.kind != GC_TO_INODE) {
        staging->hooks->hold();
        gc_status status = commit_by_rename(staging);
        if (status == GC_ERR_UNSUPPORTED && staging->to.kind == GC_TO_NEW)
            status = commit_by_creating(staging, size);
        staging->hooks->release();
        if (status != GC_ERR_UNSUPPORTED)
            return status;
    }
    gc_temporary_unlink(&staging->temporary);
    return commit_by_overwriting(staging, size);
}
