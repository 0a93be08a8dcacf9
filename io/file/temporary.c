#include "io/file/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file/text.h"

#define HIDDEN_PREFIX ".gpucrypt-"

/* Without privilege, only its link in /proc can give an unnamed file a name. */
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

static void remove_hidden(void *context)
{
    const struct gc_temporary *temporary = context;
    TEMP_FAILURE_RETRY(unlinkat(temporary->directory, temporary->hidden, 0));
}

/* Creates the file under a hidden name, or links it there if it is open already. */
static bool hide(struct gc_temporary *temporary, mode_t mode)
{
    uint64_t random;

    if (TEMP_FAILURE_RETRY(getrandom(&random, sizeof random, 0)) < 0)
        return false;
    snprintf(temporary->hidden, sizeof temporary->hidden, HIDDEN_PREFIX "%016" PRIx64, random);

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

static void forget_hidden(struct gc_temporary *temporary)
{
    temporary->hooks->remove_cleanup(&temporary->cleanup);
    temporary->hidden[0] = '\0';
}

static bool create(struct gc_temporary *temporary, int directory, mode_t mode, bool try_unnamed,
                   const struct gc_hooks *hooks)
{
    *temporary =
        (struct gc_temporary){.fd = -1, .directory = directory, .hooks = gc_hooks_or_none(hooks)};
    if (try_unnamed) {
        temporary->fd =
            TEMP_FAILURE_RETRY(openat(directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
        /* EISDIR is the answer of a kernel that does not know the flag. */
        if (temporary->fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR && errno != EINVAL))
            return temporary->fd >= 0;
    }
    return hide(temporary, 0600);
}

bool gc_temporary_create(struct gc_temporary *temporary, int directory, mode_t mode,
                         const struct gc_hooks *hooks)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, look_for_proc);
    return create(temporary, directory, mode, have_proc, hooks);
}

bool gc_temporary_create_scratch(struct gc_temporary *temporary, int directory,
                                 const struct gc_hooks *hooks)
{
    bool created = create(temporary, directory, 0600, true, hooks);

    gc_temporary_unlink(temporary);
    return created;
}

bool gc_temporary_is_hidden(const struct gc_temporary *temporary)
{
    return temporary->hidden[0] != '\0';
}

/* Asks with an empty file: umask() cannot be read safely among threads, and an ACL overrides it. */
bool gc_temporary_find_usual_mode(const struct gc_temporary *beside, mode_t *mode)
{
    struct gc_temporary probe = {.fd = -1, .directory = beside->directory, .hooks = beside->hooks};
    struct stat made = {0};

    if (!hide(&probe, 0666))
        return false;

    bool found = fstat(probe.fd, &made) == 0;
    *mode = made.st_mode & ACCESSPERMS;
    close(probe.fd);
    gc_temporary_unlink(&probe);
    return found;
}

bool gc_temporary_name(struct gc_temporary *temporary, const char *leaf)
{
    int directory = temporary->directory;

    if (!gc_temporary_is_hidden(temporary))
        return link_unnamed(temporary, leaf);
    if (TEMP_FAILURE_RETRY(
            renameat2(directory, temporary->hidden, directory, leaf, RENAME_NOREPLACE)) == 0) {
        forget_hidden(temporary);
        return true;
    }

    /* NFS lacks the flag, but has links. */
    if (errno != EINVAL ||
        TEMP_FAILURE_RETRY(linkat(directory, temporary->hidden, directory, leaf, 0)) != 0)
        return false;
    gc_temporary_unlink(temporary);
    return true;
}

bool gc_temporary_replace(struct gc_temporary *temporary, const char *leaf)
{
    int directory = temporary->directory;

    if ((!gc_temporary_is_hidden(temporary) && !hide(temporary, 0)) ||
        TEMP_FAILURE_RETRY(renameat(directory, temporary->hidden, directory, leaf)) != 0)
        return false;
    forget_hidden(temporary);
    return true;
}

void gc_temporary_unlink(struct gc_temporary *temporary)
{
    int saved = errno;

    if (gc_temporary_is_hidden(temporary)) {
        remove_hidden(temporary);
        forget_hidden(temporary);
    }
    errno = saved;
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
