#include "io/file/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file/descriptor.h"
#include "io/file/text.h"

#define HIDDEN_PREFIX ".gpucrypt-"

/* Without privileges, an O_TMPFILE file can be linked only through /proc. */
static bool have_proc;

static void look_for_proc(void)
{
    struct stat ignored;
    have_proc = stat("/proc/self/fd", &ignored) == 0;
}

static bool link_unnamed(const struct gc_temporary *temporary, const char *leaf)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", temporary->fd);
    return TEMP_FAILURE_RETRY(
               linkat(AT_FDCWD, path, temporary->directory, leaf, AT_SYMLINK_FOLLOW)) == 0;
}

/*
 * rclone stores a file when it is closed, but an empty one only at the second close, or else in the
 * background, which can undo a later unlink or rename. So this adds a close before the real one.
 */
void gc_temporary_flush(const struct gc_temporary *temporary)
{
    if (gc_temporary_is_hidden(temporary))
        gc_check_close(temporary->fd);
}

/* As above, for a file that is known to be empty. */
static void close_empty_file(int fd)
{
    gc_check_close(fd);
    close(fd);
}

/* Runs on a signal, when other threads may still use the descriptor, so it closes duplicates. */
static void remove_hidden(void *context)
{
    const struct gc_temporary *temporary = context;

    gc_temporary_flush(temporary);
    gc_check_close(temporary->fd);
    TEMP_FAILURE_RETRY(unlinkat(temporary->directory, temporary->hidden, 0));
}

bool gc_make_hidden_name(char name[GC_HIDDEN_NAME_SIZE])
{
    uint64_t random;

    if (TEMP_FAILURE_RETRY(getrandom(&random, sizeof random, 0)) < 0)
        return false;
    snprintf(name, GC_HIDDEN_NAME_SIZE, HIDDEN_PREFIX "%016" PRIx64, random);
    return true;
}

/* Creates the file under a hidden name, or links it to one if it is already open. */
static bool hide(struct gc_temporary *temporary, mode_t mode)
{
    if (!gc_make_hidden_name(temporary->hidden))
        return false;

    bool made;
    temporary->hooks->hold();
    if (temporary->fd >= 0) {
        made = link_unnamed(temporary, temporary->hidden);
    } else {
        temporary->fd = TEMP_FAILURE_RETRY(openat(temporary->directory, temporary->hidden,
                                                  O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        made = temporary->fd >= 0;
    }
    temporary->cleanup = (struct gc_cleanup){.run = remove_hidden, .context = temporary};
    if (made)
        temporary->hooks->add_cleanup(&temporary->cleanup);
    else
        temporary->hidden[0] = '\0';
    temporary->hooks->release();
    return made;
}

void gc_temporary_forget(struct gc_temporary *temporary)
{
    temporary->hooks->remove_cleanup(&temporary->cleanup);
    temporary->hidden[0] = '\0';
}

static bool create_unnamed(struct gc_temporary *temporary, mode_t mode)
{
    temporary->fd =
        TEMP_FAILURE_RETRY(openat(temporary->directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
    return temporary->fd >= 0;
}

static void initialise(struct gc_temporary *temporary, int directory, const struct gc_hooks *hooks)
{
    *temporary =
        (struct gc_temporary){.fd = -1, .directory = directory, .hooks = gc_hooks_or_none(hooks)};
}

bool gc_temporary_create(struct gc_temporary *temporary, int directory, mode_t mode,
                         const struct gc_hooks *hooks)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, look_for_proc);
    initialise(temporary, directory, hooks);
    if (have_proc) {
        if (create_unnamed(temporary, mode))
            return true;
        /* EISDIR comes from a kernel that does not know O_TMPFILE. */
        if (errno != EOPNOTSUPP && errno != EISDIR && errno != EINVAL)
            return false;
    }
    return hide(temporary, 0600);
}

bool gc_temporary_create_scratch(struct gc_temporary *temporary, int directory,
                                 const struct gc_hooks *hooks)
{
    initialise(temporary, directory, hooks);
    return create_unnamed(temporary, 0600);
}

bool gc_temporary_is_hidden(const struct gc_temporary *temporary)
{
    return temporary->hidden[0] != '\0';
}

/* Creates an empty file to see: umask() is not thread-safe, and a default ACL overrides it. */
bool gc_temporary_find_usual_mode(const struct gc_temporary *beside, mode_t *mode)
{
    struct gc_temporary probe;
    struct stat made;

    if (fstat(beside->fd, &made) != 0)
        return false;
    *mode = made.st_mode & ACCESSPERMS;
    if (*mode & (S_IRWXG | S_IRWXO))
        return true; /* we asked for 0600, so this file system sets modes itself */

    initialise(&probe, beside->directory, beside->hooks);
    if (!hide(&probe, 0666))
        return false;

    bool found = fstat(probe.fd, &made) == 0;
    *mode = made.st_mode & ACCESSPERMS;
    close_empty_file(probe.fd);
    gc_temporary_discard(&probe);
    return found;
}

bool gc_temporary_replace(struct gc_temporary *temporary, const char *leaf)
{
    int directory = temporary->directory;

    if ((!gc_temporary_is_hidden(temporary) && !hide(temporary, 0)) ||
        TEMP_FAILURE_RETRY(renameat(directory, temporary->hidden, directory, leaf)) != 0)
        return false;
    gc_temporary_forget(temporary);
    return true;
}

/* For a file system with neither RENAME_NOREPLACE nor hard links: O_EXCL reserves the name. */
static bool replace_placeholder(struct gc_temporary *temporary, const char *leaf)
{
    int fd = TEMP_FAILURE_RETRY(
        openat(temporary->directory, leaf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));

    if (fd < 0)
        return false;
    close_empty_file(fd);
    if (gc_temporary_replace(temporary, leaf))
        return true;

    int saved = errno;
    unlinkat(temporary->directory, leaf, 0);
    errno = saved;
    return false;
}

bool gc_temporary_publish(struct gc_temporary *temporary, const char *leaf, bool exclusive)
{
    int directory = temporary->directory;

    if (!gc_temporary_is_hidden(temporary))
        return link_unnamed(temporary, leaf);
    if (TEMP_FAILURE_RETRY(
            renameat2(directory, temporary->hidden, directory, leaf, RENAME_NOREPLACE)) == 0) {
        gc_temporary_forget(temporary);
        return true;
    }

    /* NFS and many FUSE file systems lack the flag. Linux reports EEXIST before it asks them. */
    if (errno != EINVAL)
        return false;
    if (!exclusive)
        return gc_temporary_replace(temporary, leaf);
    if (TEMP_FAILURE_RETRY(linkat(directory, temporary->hidden, directory, leaf, 0)) != 0)
        return errno != EEXIST && replace_placeholder(temporary, leaf);
    gc_temporary_unlink(temporary);
    return true;
}

void gc_temporary_unlink(struct gc_temporary *temporary)
{
    int saved = errno;

    if (gc_temporary_is_hidden(temporary) &&
        TEMP_FAILURE_RETRY(unlinkat(temporary->directory, temporary->hidden, 0)) == 0)
        gc_temporary_forget(temporary);
    errno = saved;
}

void gc_temporary_discard(struct gc_temporary *temporary)
{
    gc_temporary_unlink(temporary);
    if (gc_temporary_is_hidden(temporary))
        gc_temporary_forget(temporary);
}

static bool is_prefix_and_hex(const char *leaf, const char *prefix, size_t digits)
{
    return gc_starts_with(leaf, prefix) && strlen(leaf) == strlen(prefix) + digits &&
           strspn(leaf + strlen(prefix), "0123456789abcdef") == digits;
}

/* The other two forms are those of libfuse's hidden_name() and Linux's nfs_sillyrename(). */
bool gc_is_temporary_name(const char *leaf)
{
    return is_prefix_and_hex(leaf, HIDDEN_PREFIX, 16) ||
           is_prefix_and_hex(leaf, ".fuse_hidden", 16) || is_prefix_and_hex(leaf, ".nfs", 24);
}
