#include "io/file/input.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/file/descriptor.h"
#include "kernels/base/numbers.h"

static gc_status fail_to_read(const struct gc_input *input)
{
    return gc_fail_errno("cannot read %s", input->name);
}

static gc_status fail_changed(const struct gc_input *input)
{
    return gc_fail(GC_ERR_SYSTEM, "%s changed size while it was being read", input->name);
}

static size_t clamp_to_end(const struct gc_input *input, size_t size)
{
    return gc_min(input->size - input->position, size);
}

/* fread() with the return value and errno of read(). */
static ssize_t read_stdio(struct gc_input *input, uint8_t *buffer, size_t size)
{
    if (input->stdio_error == 0) {
        size_t got = fread(buffer, 1, size, input->stdio);
        if (!ferror(input->stdio)) {
            input->ended = !input->sized && got < size;
            return (ssize_t)got;
        }
        input->stdio_error = errno;
        clearerr(input->stdio);
        if (got > 0)
            return (ssize_t)got;
    }
    errno = input->stdio_error;
    input->stdio_error = 0;
    return -1;
}

static gc_status read_once(struct gc_input *input, uint8_t *buffer, size_t size, size_t *got)
{
    ssize_t count;

    *got = 0;
    do {
        if (input->cancel_fd >= 0 && input->stdio_error == 0 &&
            !gc_wait_for(input->fd, POLLIN, input->cancel_fd))
            return fail_to_read(input);
        count = input->stdio ? read_stdio(input, buffer, size) : read(input->fd, buffer, size);
    } while (count < 0 && (errno == EINTR || (errno == EAGAIN && input->cancel_fd >= 0)));
    if (count < 0)
        return fail_to_read(input);
    *got = (size_t)count;
    input->position += *got;
    return GC_OK;
}

/* End of file is remembered, because a terminal reports it only once. */
static gc_status read_unsized(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct gc_input *input = (struct gc_input *)source;

    *got = 0;
    if (input->ended)
        return GC_OK;
    gc_status status = read_once(input, buffer, size, got);
    if (status == GC_OK && *got == 0)
        input->ended = true;
    return status;
}

/* Checks for growth with a read as well as fstat(), whose size may be cached on NFS. */
static gc_status confirm_end(struct gc_input *input)
{
    uint8_t extra;
    ssize_t count = TEMP_FAILURE_RETRY(pread(input->fd, &extra, 1, (off_t)input->size));

    if (count != 0)
        return count < 0 ? fail_to_read(input) : fail_changed(input);
    gc_status status = gc_input_check_size(input);
    input->ended = status == GC_OK;
    return status;
}

static gc_status read_sized(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct gc_input *input = (struct gc_input *)source;

    *got = 0;
    if (input->position == input->size)
        return input->ended ? GC_OK : confirm_end(input);
    gc_status status = read_once(input, buffer, clamp_to_end(input, size), got);
    return status == GC_OK && *got == 0 ? fail_changed(input) : status;
}

static gc_status read_zeros(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct gc_input *input = (struct gc_input *)source;

    *got = clamp_to_end(input, size);
    memset(buffer, 0, *got);
    input->position += *got;
    return GC_OK;
}

static void initialise(struct gc_input *input, int fd, const char *name)
{
    *input = (struct gc_input){.file = {.read = read_unsized, .name = name},
                               .source = &input->file,
                               .name = name,
                               .fd = fd,
                               .cancel_fd = -1};
}

/* Files in /proc, /sys and similar are generated as they are read, so st_size is meaningless. */
static bool is_generated(const struct gc_input *input)
{
    struct statfs system;

    if (input->stat.st_blocks != 0)
        return false;
    return fstatfs(input->fd, &system) != 0 ||
           (system.f_blocks == 0 && system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC);
}

static gc_status measure(struct gc_input *input, bool at_start)
{
    input->size = (uint64_t)input->stat.st_size;
    if (S_ISBLK(input->stat.st_mode) && ioctl(input->fd, BLKGETSIZE64, &input->size) != 0)
        return fail_to_read(input);

    off_t position = at_start ? 0 : lseek(input->fd, 0, SEEK_CUR);
    if (position < 0)
        return fail_to_read(input);
    input->position = (uint64_t)position;
    input->sized = input->position <= input->size;
    if (input->sized)
        input->file.read = read_sized;
    return GC_OK;
}

static gc_status examine(struct gc_input *input, bool at_start)
{
    if (fstat(input->fd, &input->stat) != 0)
        return fail_to_read(input);

    mode_t mode = input->stat.st_mode;
    if (S_ISDIR(mode)) {
        errno = EISDIR;
        return fail_to_read(input);
    }
    if (S_ISBLK(mode) || (S_ISREG(mode) && !is_generated(input)))
        return measure(input, at_start);
    if (S_ISREG(mode))
        return GC_OK;

    gc_widen_pipe(input->fd, &input->stat);
    input->cancel_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return input->cancel_fd < 0 ? fail_to_read(input) : GC_OK;
}

static gc_status take(struct gc_input *input, int fd, const char *name, bool at_start)
{
    initialise(input, fd, name);

    gc_status status = fd < 0 ? fail_to_read(input) : examine(input, at_start);
    if (status != GC_OK)
        gc_input_close(input);
    return status;
}

static gc_status take_opened(struct gc_input *input, int fd, const char *path)
{
    *input = (struct gc_input){0};
    if (fd < 0)
        return gc_fail_errno("Can't open \"%s\" for reading", path);
    return take(input, fd, path, true);
}

gc_status gc_input_open(struct gc_input *input, const char *path)
{
    if (gc_is_standard_stream(path))
        return take(input, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", false);
    return take_opened(input, gc_open_to_read(path), path);
}

gc_status gc_input_open_plain_path(struct gc_input *input, const char *path)
{
    int fd = TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC));
    return take_opened(input, fd, path);
}

gc_status gc_input_adopt(struct gc_input *input, int fd, const char *name)
{
    return take(input, fd, name, false);
}

void gc_input_zeros(struct gc_input *input, uint64_t size)
{
    initialise(input, -1, "the keystream");
    input->file.read = read_zeros;
    input->sized = true;
    input->size = size;
}

void gc_input_close(struct gc_input *input)
{
    if (!input->source)
        return;

    /* A process that shares the descriptor continues at the first byte that we did not use. */
    if (input->sized && input->fd >= 0 && gc_source_peeked(&input->file) > 0)
        lseek(input->fd, (off_t)gc_input_position(input), SEEK_SET);
    gc_source_destroy(input->source);
    if (input->stdio)
        fclose(input->stdio);
    else if (input->fd >= 0)
        close(input->fd);
    if (input->cancel_fd >= 0)
        close(input->cancel_fd);
    input->source = NULL;
}

gc_status gc_input_use_stdio(struct gc_input *input)
{
    if (input->fd < 0 || input->stdio)
        return GC_OK;
    input->stdio = gc_unbuffered_stream(input->fd, "r");
    return input->stdio ? GC_OK : fail_to_read(input);
}

bool gc_input_is_idle(const struct gc_input *input)
{
    struct pollfd watched = {.fd = input->fd, .events = POLLIN};

    if (input->cancel_fd < 0 || input->ended)
        return false;
    for (const struct gc_source *layer = input->source; layer; layer = layer->below)
        if (gc_source_peeked(layer) > 0)
            return false;
    return poll(&watched, 1, 0) == 0;
}

void gc_input_cancel(struct gc_input *input)
{
    if (input->cancel_fd >= 0)
        TEMP_FAILURE_RETRY(eventfd_write(input->cancel_fd, 1));
}

bool gc_input_is_seekable(const struct gc_input *input)
{
    return input->sized && input->source == &input->file;
}

bool gc_input_grows_when_mapped(const struct gc_input *input)
{
    struct statfs system;

    if (!S_ISREG(input->stat.st_mode) || input->stat.st_blocks * S_BLKSIZE >= input->stat.st_size)
        return false;
    return fstatfs(input->fd, &system) != 0 || system.f_type == TMPFS_MAGIC;
}

uint64_t gc_input_position(const struct gc_input *input)
{
    return input->position - gc_source_peeked(&input->file);
}

uint64_t gc_input_remaining(const struct gc_input *input)
{
    return input->size - gc_input_position(input);
}

gc_status gc_input_seek(struct gc_input *input, uint64_t position)
{
    if (position > input->size)
        position = input->size;
    if (input->fd >= 0 && lseek(input->fd, (off_t)position, SEEK_SET) < 0)
        return fail_to_read(input);
    gc_source_skip(&input->file, gc_source_peeked(&input->file));
    input->position = position;
    return GC_OK;
}

gc_status gc_input_read_at(const struct gc_input *input, uint8_t *buffer, size_t size,
                           uint64_t position)
{
    if (input->fd < 0) {
        memset(buffer, 0, size);
        return GC_OK;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(input->fd, buffer + done, size - done, (off_t)(position + done)));
        if (count <= 0)
            return count < 0 ? fail_to_read(input) : fail_changed(input);
        done += (size_t)count;
    }
    return GC_OK;
}

gc_status gc_input_check_size(const struct gc_input *input)
{
    struct stat now;

    if (!input->sized || !S_ISREG(input->stat.st_mode))
        return GC_OK;
    if (fstat(input->fd, &now) != 0)
        return fail_to_read(input);
    return now.st_size == input->stat.st_size ? GC_OK : fail_changed(input);
}
