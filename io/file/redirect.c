#include "io/file/redirect.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/file/descriptor.h"

/* Async-signal-safe. */
static bool cut_back(const struct gc_redirect *redirect)
{
    off_t end = (off_t)redirect->good_end;

    return TEMP_FAILURE_RETRY(ftruncate(redirect->fd, end)) == 0 &&
           lseek(redirect->fd, end, SEEK_SET) == end;
}

static void on_signal(void *redirect)
{
    (void)cut_back(redirect);
}

/* A shell opens a file for writing only, and a shared mapping needs reading too. */
static int reopen(int fd, const struct stat *file)
{
    char path[32];
    struct stat reopened;

    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    fd = TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC));
    if (fd < 0 || (fstat(fd, &reopened) == 0 && gc_is_same_inode(file, &reopened)))
        return fd;
    close(fd);
    return -1;
}

bool gc_redirect_begin(struct gc_redirect *redirect, int fd, const struct gc_hooks *hooks)
{
    struct stat file;

    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) ||
        fcntl(fd, F_GETFL) & O_APPEND || /* which -1 has too */
        lseek(fd, 0, SEEK_CUR) != file.st_size || gc_is_on_fuse(fd))
        return false;
    *redirect = (struct gc_redirect){.fd = fd,
                                     .mappable_fd = reopen(fd, &file),
                                     .good_end = (uint64_t)file.st_size,
                                     .hooks = hooks,
                                     .cleanup = {.run = on_signal, .context = redirect}};
    if (redirect->mappable_fd >= 0)
        hooks->add_cleanup(&redirect->cleanup);
    return redirect->mappable_fd >= 0;
}

bool gc_redirect_end(struct gc_redirect *redirect)
{
    bool cut = cut_back(redirect);

    redirect->hooks->remove_cleanup(&redirect->cleanup);
    return (close(redirect->mappable_fd) == 0 || errno == EINTR) && cut;
}
