#include "io/file/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/file/text.h"

enum { PIPE_SIZE = 1 << 20 }; /* the most that Linux gives an ordinary user by default */

gc_status gc_occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            return gc_fail_errno("descriptor %d is closed, and /dev/null cannot replace it", fd);
    return GC_OK;
}

bool gc_is_standard_stream(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool leads_to(int fd, const char *path, struct stat *file)
{
    struct stat open_file;
    return stat(path, file) == 0 && fstat(fd, &open_file) == 0 &&
           gc_is_same_inode(file, &open_file);
}

bool gc_is_stdin(const char *path)
{
    struct stat file;
    return gc_is_standard_stream(path) ||
           (leads_to(STDIN_FILENO, path, &file) && !S_ISREG(file.st_mode));
}

bool gc_is_stdout(const char *path)
{
    struct stat file;
    return gc_is_standard_stream(path) || leads_to(STDOUT_FILENO, path, &file);
}

void gc_widen_pipe(int fd, const struct stat *stat)
{
    if (S_ISFIFO(stat->st_mode) && fcntl(fd, F_GETPIPE_SZ) < PIPE_SIZE)
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}

bool gc_is_refusal(int error)
{
    /* EINVAL is an owner that this user namespace cannot name. */
    return error == EPERM || error == EACCES || error == EROFS || error == EINVAL ||
           error == EOPNOTSUPP || error == ENOSYS;
}

bool gc_is_on_fuse(int fd)
{
    struct statfs system;
    int saved = errno;
    bool found = fstatfs(fd, &system) == 0 && system.f_type == FUSE_SUPER_MAGIC;

    errno = saved;
    return found;
}

static bool names_own_descriptor(const char *path)
{
    if (!gc_starts_with(path, "/dev/fd/") && !gc_starts_with(path, "/proc/self/fd/"))
        return false;

    const char *digits = strstr(path, "fd/") + strlen("fd/");
    char *end;
    int fd = (int)strtol(digits, &end, 10);
    return end != digits && fcntl(fd, F_GETFD) == FD_CLOEXEC; /* our own all have this flag */
}

int gc_open_to_read(const char *path)
{
    if (!names_own_descriptor(path))
        return TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC));
    errno = ENOENT;
    return -1;
}

bool gc_wait_for(int fd, short events, int cancel_fd)
{
    struct pollfd watched[] = {{.fd = fd, .events = events}, {.fd = cancel_fd, .events = POLLIN}};

    if (TEMP_FAILURE_RETRY(poll(watched, 2, -1)) < 0)
        return false;
    errno = ECANCELED;
    return watched[1].revents == 0;
}

bool gc_check_close(int fd)
{
    for (;;) {
        int duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        if (duplicate >= 0 && close(duplicate) == 0)
            return true;
        if (errno != EINTR)
            return false;
    }
}

FILE *gc_unbuffered_stream(int fd, const char *mode)
{
    FILE *stream = fdopen(fd, mode);

    if (stream)
        setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}
