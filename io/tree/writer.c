#include "io/tree/writer.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io/file/descriptor.h"
#include "io/file/temporary.h"

#define SECOND INT64_C(1000000000)

/* The access time to set with a modification time. libfuse 2 drops both if one is UTIME_OMIT. */
static const struct timespec now = {.tv_nsec = UTIME_NOW};

/* A file system rounds down, so what it loses of the last nanosecond of an odd second tells. */
static int64_t measure_time_step(int fd)
{
    const struct timespec times[] = {now, {1000000001, SECOND - 1}};
    struct stat kept;

    if (futimens(fd, times) != 0 || fstat(fd, &kept) != 0 ||
        kept.st_mtim.tv_sec / 2 != times[1].tv_sec / 2)
        return 1;
    return (times[1].tv_sec - kept.st_mtim.tv_sec + 1) * SECOND - kept.st_mtim.tv_nsec;
}

/* Asks the file system with a temporary. If none can be made, the defaults are the cautious ones.
 */
static void probe(struct gc_tree_writer *writer, const struct gc_hooks *hooks)
{
    struct gc_temporary temporary;
    char folded[sizeof temporary.hidden];
    struct stat found;

    if (!gc_temporary_create(&temporary, writer->fd, 0600, hooks))
        return;
    writer->time_step = measure_time_step(temporary.fd);
    if (gc_temporary_is_hidden(&temporary)) {
        gc_fold_case(memcpy(folded, temporary.hidden, sizeof folded));
        writer->ignores_case = fstatat(writer->fd, folded, &found, AT_SYMLINK_NOFOLLOW) == 0;
    }
    gc_temporary_flush(&temporary);
    close(temporary.fd);
    gc_temporary_discard(&temporary);
}

gc_status gc_tree_writer_open(struct gc_tree_writer *writer, const char *path,
                              const struct gc_hooks *hooks)
{
    struct stat found;

    *writer = (struct gc_tree_writer){.path = path, .fd = -1, .time_step = 1};
    writer->is_new = TEMP_FAILURE_RETRY(mkdir(path, ACCESSPERMS)) == 0;
    if (writer->is_new || errno == EEXIST)
        writer->fd = TEMP_FAILURE_RETRY(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (writer->fd < 0 || fstat(writer->fd, &found) != 0)
        return gc_fail_errno("cannot use \"%s\" as the output directory", path);
    writer->id = gc_id_of_file(&found);
    gc_cursor_init(&writer->cursor, writer->fd);
    probe(writer, hooks);
    return GC_OK;
}

void gc_tree_writer_close(struct gc_tree_writer *writer)
{
    gc_set_clear(&writer->made);
    gc_cursor_release(&writer->cursor);
    if (writer->fd >= 0)
        close(writer->fd);
}

/* Another run may be doing the same, and be ahead at any step. */
static bool remove_link(int directory, const char *leaf, const struct gc_set *kept)
{
    struct stat found;

    if (fstatat(directory, leaf, &found, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISLNK(found.st_mode))
        return true;
    if (gc_set_has(kept, gc_id_of_file(&found))) {
        errno = ELOOP;
        return false;
    }
    return unlinkat(directory, leaf, 0) == 0 || errno == ENOENT || errno == EISDIR;
}

bool gc_tree_writer_make_directory(struct gc_tree_writer *writer, const struct gc_name *name,
                                   mode_t mode, const struct gc_set *kept)
{
    struct gc_cursor *cursor = &writer->cursor;
    struct gc_name entry;
    struct gc_id id;

    if (gc_cursor_enter(cursor, name))
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        return false;

    bool is_taken = errno == ENOTDIR;
    gc_name_as_entry(&entry, name);
    const char *leaf = entry.text + entry.leaf;
    if (!gc_cursor_enter(cursor, &entry) || (is_taken && !remove_link(cursor->fd, leaf, kept)))
        return false;
    if (TEMP_FAILURE_RETRY(mkdirat(cursor->fd, leaf, (mode & ACCESSPERMS) | S_IRWXU)) != 0)
        return errno == EEXIST && gc_cursor_enter(cursor, name);
    if (gc_id_of_name(&id, name->text, name->length) != GC_OK ||
        gc_set_add(&writer->made, id) != GC_OK) {
        errno = ENOMEM;
        return false;
    }
    return gc_cursor_enter(cursor, name);
}

/* FAT and its like refuse modes, and so does a directory that belongs to someone else. */
static bool change_mode(int directory, const struct stat *found, mode_t mode)
{
    return (found->st_mode & ALLPERMS) == mode || fchmodat(directory, ".", mode, 0) == 0 ||
           gc_is_refusal(errno);
}

bool gc_tree_writer_prepare_directory(struct gc_tree_writer *writer, const struct gc_name *name,
                                      const struct gc_directory_model *model)
{
    const mode_t shared = S_IRWXG | S_IRWXO;
    mode_t mode = (model->mode & (shared | S_ISGID | S_ISVTX)) | S_IRWXU;
    struct stat found;
    struct gc_id id;

    if (fstat(writer->cursor.fd, &found) != 0)
        return false;
    if (model->only_limits)
        mode = found.st_mode & ALLPERMS & (model->mode | ~shared);
    else if (gc_id_of_name(&id, name->text, name->length) != GC_OK ||
             !gc_set_has(&writer->made, id))
        mode = (mode & (found.st_mode | ~shared)) | (found.st_mode & S_ISVTX);
    return change_mode(writer->cursor.fd, &found, mode);
}

bool gc_tree_writer_finish_directory(struct gc_tree_writer *writer,
                                     const struct gc_directory_model *model)
{
    const struct timespec times[] = {now, model->modified};
    int fd = writer->cursor.fd;
    struct stat found;

    if (model->only_limits)
        return true;
    if (utimensat(fd, ".", times, 0) != 0 && !gc_is_refusal(errno))
        return false;
    return (model->mode & S_IRWXU) == S_IRWXU ||
           (fstat(fd, &found) == 0 &&
            change_mode(fd, &found, found.st_mode & ALLPERMS & (model->mode | ~(mode_t)S_IRWXU)));
}

gc_status gc_tree_writer_sync(const struct gc_tree_writer *writer)
{
    int fd = TEMP_FAILURE_RETRY(openat(writer->fd, ".", O_RDONLY | O_CLOEXEC));
    gc_status status = GC_OK;

    if (fd < 0 || syncfs(fd) != 0)
        status = gc_fail_errno("%s was written, but may not survive a power cut", writer->path);
    if (fd >= 0)
        close(fd);
    return status;
}

bool gc_tree_writer_is_same_time(const struct gc_tree_writer *writer, struct timespec a,
                                 struct timespec b)
{
    int64_t step = writer->time_step;

    if (step > SECOND)
        return a.tv_sec / 2 == b.tv_sec / 2;
    return a.tv_sec == b.tv_sec && a.tv_nsec / step == b.tv_nsec / step;
}
