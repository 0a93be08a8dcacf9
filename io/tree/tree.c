/* The output directory, and what is written below it. */
#include "io/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io/file/descriptor.h"

const char *gc_separator_after(const char *directory)
{
    return directory[strlen(directory) - 1] == '/' ? "" : "/";
}

/* O_NONBLOCK, in case a FIFO has taken the name. It means nothing to a file or directory. */
gc_status gc_entry_open(const struct gc_entry *entry, int *fd)
{
    struct stat found;
    gc_status status = GC_OK;

    *fd = TEMP_FAILURE_RETRY(
        open(entry->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (*fd < 0 || fstat(*fd, &found) != 0)
        status = gc_fail_errno("cannot read %s", entry->path);
    else if (!gc_id_equals(gc_id_of_file(&found), entry->id) ||
             (found.st_mode & S_IFMT) != (entry->mode & S_IFMT))
        status = gc_fail(GC_ERR_SYSTEM, "%s was replaced during the run", entry->path);
    if (status != GC_OK && *fd >= 0)
        close(*fd);
    return status;
}

gc_status gc_tree_open(struct gc_tree *tree, const struct gc_tree_options *options)
{
    const char *path = options->directory;
    struct stat found;

    *tree = (struct gc_tree){.options = *options, .fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    tree->is_new = TEMP_FAILURE_RETRY(mkdir(path, ACCESSPERMS)) == 0;
    if (tree->is_new || errno == EEXIST)
        tree->fd = TEMP_FAILURE_RETRY(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (tree->fd < 0 || fstat(tree->fd, &found) != 0)
        return gc_fail_errno("cannot use \"%s\" as the output directory", path);
    tree->id = gc_id_of_file(&found);
    gc_cursor_init(&tree->cursor, tree->fd, &tree->inputs);

    gc_status status = gc_spool_open(&tree->files, tree->fd, options->hooks);
    return status == GC_OK ? gc_spool_open(&tree->directories, tree->fd, options->hooks) : status;
}

void gc_tree_close(struct gc_tree *tree)
{
    gc_set_clear(&tree->inputs);
    gc_set_clear(&tree->earlier);
    gc_set_clear(&tree->names);
    gc_set_clear(&tree->pairs);
    gc_set_clear(&tree->unmade);
    gc_set_clear(&tree->outputs);
    gc_spool_close(&tree->files);
    gc_spool_close(&tree->directories);
    gc_cursor_release(&tree->cursor);
    if (tree->fd >= 0)
        close(tree->fd);
}

/* Directories */

static gc_status fail_to_enter(const char *path)
{
    if (errno == ELOOP)
        return gc_fail(GC_ERR_ARGUMENT,
                       "%s: its output would replace a symbolic link among the inputs", path);
    return gc_fail_errno("%s: cannot make a directory for its output", path);
}

/* One that is itself an input is left alone. */
static bool set_attributes(const struct gc_tree *tree, const struct gc_entry *like, bool final)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, like->modified};
    mode_t mode = (like->mode & (ACCESSPERMS | S_ISGID | S_ISVTX)) | (final ? 0 : S_IRWXU);
    struct stat found;

    if (fstat(tree->cursor.fd, &found) != 0)
        return false;
    if (gc_set_has(&tree->inputs, gc_id_of_file(&found)))
        return true;
    return (fchmodat(tree->cursor.fd, ".", mode, 0) == 0 || gc_is_refusal(errno)) &&
           (!final || utimensat(tree->cursor.fd, ".", times, 0) == 0 || gc_is_refusal(errno));
}

static gc_status shape_directory(struct gc_tree *tree, const struct gc_entry *like, bool final)
{
    struct gc_name name;
    gc_status status = gc_name_directory(&name, like->path);

    if (status != GC_OK || name.length == 0)
        return status;
    if (!gc_cursor_enter(&tree->cursor, &name, true))
        return fail_to_enter(like->path);
    if (!set_attributes(tree, like, final))
        return gc_fail_errno("%s: cannot give its mode and time to the output", like->path);
    return GC_OK;
}

static gc_status shape_directories(struct gc_tree *tree, bool final)
{
    struct gc_entry entry;
    gc_status status = gc_spool_rewind(&tree->directories);

    while (status == GC_OK && gc_spool_has_next(&tree->directories)) {
        status = gc_spool_next(&tree->directories, &entry);
        if (status != GC_OK || gc_set_has(&tree->unmade, entry.id) ||
            shape_directory(tree, &entry, final) == GC_OK)
            continue;
        tree->options.failed(tree->options.context);
        status = gc_set_add(&tree->unmade, entry.id);
    }
    gc_cursor_release(&tree->cursor);
    return status;
}

gc_status gc_tree_begin(struct gc_tree *tree)
{
    gc_set_clear(&tree->pairs);

    gc_status status = gc_spool_rewind(&tree->files);
    return status == GC_OK ? shape_directories(tree, false) : status;
}

static gc_status sync_directories(const struct gc_tree *tree)
{
    int fd = TEMP_FAILURE_RETRY(openat(tree->fd, ".", O_RDONLY | O_CLOEXEC));
    gc_status status = GC_OK;

    if (fd < 0 || syncfs(fd) != 0)
        status = gc_fail_errno("%s was written, but may not survive a power cut",
                               tree->options.directory);
    if (fd >= 0)
        close(fd);
    return status;
}

gc_status gc_tree_finish(struct gc_tree *tree, enum gc_sync sync)
{
    gc_status status = shape_directories(tree, true);

    return status == GC_OK && sync == GC_SYNC_ALWAYS ? sync_directories(tree) : status;
}

/* Files */

void gc_tree_file_init(struct gc_tree_file *file, const struct gc_tree *tree)
{
    gc_cursor_init(&file->cursor, tree->fd, &tree->inputs);
}

void gc_tree_file_release(struct gc_tree_file *file)
{
    gc_cursor_release(&file->cursor);
}

gc_status gc_tree_next(struct gc_tree *tree, struct gc_tree_file *file, bool *found)
{
    const char *directory = tree->options.directory;

    pthread_mutex_lock(&tree->lock);
    *found = gc_spool_has_next(&tree->files);
    gc_status status = *found ? gc_spool_next(&tree->files, &file->entry) : GC_OK;
    if (status != GC_OK)
        tree->files.next = tree->files.count;
    pthread_mutex_unlock(&tree->lock);
    if (status != GC_OK || !*found)
        return status;

    status = gc_name_file(&file->name, file->entry.path, tree->options.suffix);
    if (status == GC_OK)
        snprintf(file->shown, sizeof file->shown, "%s%s%s", directory,
                 gc_separator_after(directory), file->name.text);
    return status;
}

static gc_status refuse(const struct gc_tree_file *file, const char *what)
{
    return gc_fail(GC_ERR_ARGUMENT, "%s: its output %s would land on %s", file->entry.path,
                   file->shown, what);
}

static gc_status check_not_directory(const struct gc_tree *tree, const struct gc_tree_file *file)
{
    struct gc_name name;
    struct gc_id id;

    gc_status status = gc_name_directory(&name, file->name.text);
    if (status == GC_OK)
        status = gc_id_of_name(&id, name.text, name.length);
    return status == GC_OK && gc_set_has(&tree->names, id) ? refuse(file, "a directory") : status;
}

/* Different names can be one, as on a file system that ignores case. */
static gc_status claim(struct gc_tree *tree, const struct stat *output, bool *taken)
{
    struct gc_id id = gc_id_of_file(output);

    pthread_mutex_lock(&tree->lock);
    *taken = gc_set_has(&tree->outputs, id);
    gc_status status = output->st_nlink > 1 ? GC_OK : gc_set_add(&tree->outputs, id);
    pthread_mutex_unlock(&tree->lock);
    return status;
}

static const char *doubt_about(const struct gc_tree *tree, const struct gc_entry *input,
                               const struct stat *output)
{
    const time_t slack = 2; /* FAT rounds times to that */

    if (output->st_size == 0 && input->size > 0 && !tree->options.suffix.remove)
        return "it is empty";
    if (output->st_mtime < input->modified.tv_sec - slack)
        return "it is older than its input";
    return NULL;
}

gc_status gc_tree_admit(struct gc_tree *tree, struct gc_tree_file *file, bool *done)
{
    const char *leaf = file->name.text + file->name.leaf;
    struct stat found;
    bool taken;

    file->doubt = NULL;
    *done = gc_set_has(&tree->earlier, file->entry.id);
    if (*done)
        return GC_OK;
    gc_status status = check_not_directory(tree, file);
    if (status != GC_OK)
        return status;
    if (!gc_cursor_enter(&file->cursor, &file->name, true))
        return fail_to_enter(file->entry.path);
    file->is_free = fstatat(file->cursor.fd, leaf, &found, AT_SYMLINK_NOFOLLOW) != 0;
    if (file->is_free)
        return errno == ENOENT ? GC_OK : gc_fail_to_create(file->shown);

    struct gc_id id = gc_id_of_file(&found);
    if (gc_set_has(&tree->inputs, id) && !gc_set_has(&tree->earlier, id))
        return refuse(file, "an input");
    if ((status = claim(tree, &found, &taken)) != GC_OK)
        return status;
    if (taken)
        return refuse(file, "another output");
    *done = tree->options.skip_existing && S_ISREG(found.st_mode);
    if (*done)
        file->doubt = doubt_about(tree, &file->entry, &found);
    return GC_OK;
}

gc_status gc_tree_open_input(const struct gc_tree_file *file, struct gc_input *input)
{
    int fd;
    gc_status status = gc_entry_open(&file->entry, &fd);

    return status == GC_OK ? gc_input_adopt(input, fd, file->entry.path) : status;
}

gc_status gc_tree_open_output(struct gc_tree *tree, struct gc_tree_file *file,
                              struct gc_output *output, const struct gc_output_options *options)
{
    struct stat made;
    bool reused; /* the number of an inode that is gone */
    gc_status status = gc_output_open_entry(
        output, file->cursor.fd, file->name.text + file->name.leaf, file->shown, options);

    if (status != GC_OK)
        return status;
    if (fstat(output->fd, &made) != 0)
        return gc_fail_to_create(file->shown);
    return claim(tree, &made, &reused);
}
