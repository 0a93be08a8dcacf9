#include "io/file/copy_in.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file/descriptor.h"
#include "pinned/secret.h"

enum { BUFFER_SIZE = 256 * 1024 };

struct copy {
    int to, from;
    off_t size;
    struct stat before;
    uint8_t *buffer;
};

static bool copy_span(const struct copy *copy, off_t at, off_t end)
{
    while (at < end) {
        ssize_t count = end - at < BUFFER_SIZE ? end - at : BUFFER_SIZE;

        errno = EIO; /* for a count of 0 */
        count = TEMP_FAILURE_RETRY(pread(copy->from, copy->buffer, (size_t)count, at));
        if (count > 0)
            count = TEMP_FAILURE_RETRY(pwrite(copy->to, copy->buffer, (size_t)count, at));
        if (count <= 0)
            return false;
        at += count;
    }
    return true;
}

/*
 * The part of the copy that can be undone: reserving space, and writing past the old end of the
 * file, which allocates that space even without fallocate().
 */
static bool extend(const struct copy *copy)
{
    if (copy->size > 0 &&
        TEMP_FAILURE_RETRY(fallocate(copy->to, FALLOC_FL_KEEP_SIZE, 0, copy->size)) != 0 &&
        !gc_is_refusal(errno))
        return false;
    return copy_span(copy, copy->before.st_size, copy->size);
}

static bool undo_extension(const struct copy *copy)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, copy->before.st_mtim};

    if (TEMP_FAILURE_RETRY(ftruncate(copy->to, copy->before.st_size)) != 0)
        return false;
    futimens(copy->to, times); /* fails harmlessly unless we own the file */
    return true;
}

static bool overwrite(const struct copy *copy, bool sync)
{
    bool shrinks = copy->size < copy->before.st_size;

    return copy_span(copy, 0, shrinks ? copy->size : copy->before.st_size) &&
           (!shrinks || TEMP_FAILURE_RETRY(ftruncate(copy->to, copy->size)) == 0) &&
           gc_check_close(copy->to) &&
           (!sync || TEMP_FAILURE_RETRY(fdatasync(copy->to)) == 0 || errno == EINVAL);
}

static gc_status run(const struct copy *copy, const char *name, bool sync)
{
    if (extend(copy)) {
        if (overwrite(copy, sync))
            return GC_OK;
    } else {
        gc_status status = gc_fail_to_write(name);
        if (undo_extension(copy))
            return status;
    }
    return gc_fail_errno("%s is damaged: it had to be overwritten in place, and that failed", name);
}

/*
 * An open file description lock also excludes our own threads. flock() would too, but it would wait
 * for ever under "flock FILE gpucrypt ... -out FILE".
 */
static bool set_lock(int fd, short type)
{
    struct flock whole_file = {.l_type = type, .l_whence = SEEK_SET};
    return TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &whole_file)) == 0;
}

bool gc_copy_in_lock(const struct gc_destination *to)
{
    return set_lock(to->fd, F_WRLCK) || errno == ENOLCK || gc_is_refusal(errno);
}

void gc_copy_in_unlock(const struct gc_destination *to)
{
    set_lock(to->fd, F_UNLCK); /* if this fails, closing the file unlocks it */
}

gc_status gc_copy_in(const struct gc_destination *to, int from, uint64_t size, bool sync)
{
    struct copy copy = {.to = to->fd, .from = from, .size = (off_t)size};

    if (fstat(to->fd, &copy.before) != 0)
        return gc_fail_to_write(to->name);
    copy.buffer = malloc(BUFFER_SIZE);
    if (!copy.buffer)
        return gc_fail_memory();

    gc_status status = run(&copy, to->name, sync);
    gc_wipe(copy.buffer, BUFFER_SIZE);
    free(copy.buffer);
    return status;
}
