#include "io/tree/target.h"

#include <fcntl.h>
#include <string.h>

#include "io/file/descriptor.h"

void gc_target_init(struct gc_target *target, struct gc_mirror *mirror)
{
    target->mirror = mirror;
    gc_cursor_init(&target->cursor, mirror->writer.fd);
}

void gc_target_release(struct gc_target *target)
{
    gc_cursor_release(&target->cursor);
}

static gc_status refuse(const struct gc_target *target, const struct gc_entry *input,
                        const char *what)
{
    return gc_fail(GC_ERR_ARGUMENT, "%s: its output %s would land on %s", input->path,
                   target->shown, what);
}

static bool look_up(const struct gc_target *target, struct stat *found)
{
    return fstatat(target->cursor.fd, target->name.text + target->name.leaf, found,
                   AT_SYMLINK_NOFOLLOW) == 0;
}

/* Records an inode as this output's. *holder is the position of the last one that had it. */
static gc_status claim(const struct gc_target *target, const struct stat *output, uint64_t *holder)
{
    struct gc_mirror_shard *shard = &target->mirror->shards[output->st_ino % GC_MIRROR_SHARDS];

    *holder = target->position;
    pthread_mutex_lock(&shard->lock);
    gc_status status = gc_set_exchange(&shard->outputs, gc_id_of_file(output), holder);
    pthread_mutex_unlock(&shard->lock);
    return status;
}

/*
 * Two names can be one, through a bind mount or where case is ignored. An inode that another output
 * had is only a sign of that, since a file that was replaced leaves its number to a new one.
 */
static gc_status check_not_other_output(const struct gc_target *target,
                                        const struct gc_entry *input, const struct stat *found)
{
    const struct gc_mirror *mirror = target->mirror;
    struct gc_entry other;
    struct gc_name name;
    struct stat theirs, ours;
    uint64_t holder = target->position;

    gc_status status = found->st_nlink > 1 ? GC_OK : claim(target, found, &holder);
    if (status != GC_OK || holder == target->position)
        return status;
    status = gc_spool_read_at(mirror->files, holder, &other);
    if (status == GC_OK)
        status = gc_name_file(&name, other.path, mirror->options.suffix);
    if (status != GC_OK || fstatat(mirror->writer.fd, name.text, &theirs, AT_SYMLINK_NOFOLLOW) != 0)
        return status;

    /* The other output may have been committed since `found` was looked up. */
    bool same = gc_is_same_inode(&theirs, found) ||
                (look_up(target, &ours) && gc_is_same_inode(&theirs, &ours));
    return same ? refuse(target, input, "another output") : GC_OK;
}

/* Unless all outputs are replaced, an input that has the name of another's output is that output.
 */
static bool is_earlier_output(const struct gc_mirror *mirror, const struct gc_entry *input)
{
    if (mirror->options.existing == GC_EXISTING_REPLACE || gc_id_equals(input->place, input->name))
        return false;
    return gc_set_has(&mirror->earlier, input->id) ||
           (gc_id_is_set(input->place) && gc_set_has(&mirror->file_names, input->place));
}

static bool lands_on_input(const struct gc_mirror *mirror, const struct gc_entry *input,
                           const struct stat *found)
{
    struct gc_id id = gc_id_of_file(found);

    if (gc_set_has(&mirror->inputs, input->name))
        return mirror->options.existing == GC_EXISTING_REPLACE || !S_ISREG(found->st_mode) ||
               gc_id_equals(input->place, input->name);
    return gc_set_has(&mirror->inputs, id) && !gc_set_has(&mirror->earlier, id);
}

static const char *doubt_about(const struct gc_mirror *mirror, const struct gc_entry *input,
                               const struct stat *output)
{
    const time_t slack = 2; /* FAT rounds times to that */

    if (output->st_size == 0 && input->size > 0 && !mirror->options.suffix.remove)
        return "it is empty";
    if (output->st_mtime < input->modified.tv_sec - slack)
        return "it is older than its input";
    return NULL;
}

static gc_status aim(struct gc_target *target, const struct gc_entry *input, uint64_t position)
{
    const struct gc_mirror_options *options = &target->mirror->options;

    target->position = position;
    target->doubt = NULL;
    target->is_free = false;
    gc_status status = gc_name_file(&target->name, input->path, options->suffix);
    if (status == GC_OK)
        stpcpy(stpcpy(stpcpy(target->shown, options->directory),
                      gc_separator_after(options->directory)),
               target->name.text);
    return status;
}

gc_status gc_target_admit(struct gc_target *target, const struct gc_entry *input, uint64_t position,
                          bool again, bool *done)
{
    const struct gc_mirror *mirror = target->mirror;
    struct stat found;

    gc_status status = aim(target, input, position);
    *done = status == GC_OK && is_earlier_output(mirror, input);
    if (status != GC_OK || *done)
        return status;
    if (gc_set_has(&mirror->directory_names, input->name))
        return refuse(target, input, "a directory");
    if (!gc_cursor_enter(&target->cursor, &target->name))
        return gc_fail_errno("%s: cannot make a directory for its output", input->path);

    /* In a new tree the name is all but surely free, and the commit fails if it is not. */
    target->is_free = mirror->writer.is_new && !again;
    if (target->is_free)
        return GC_OK;
    target->is_free = !look_up(target, &found);
    if (target->is_free)
        return errno == ENOENT ? GC_OK : gc_fail_to_create(target->shown);

    if (lands_on_input(mirror, input, &found))
        return refuse(target, input, "an input");
    if ((status = check_not_other_output(target, input, &found)) != GC_OK)
        return status;
    *done = S_ISREG(found.st_mode) && gc_mirror_keeps(mirror, input, &found);
    if (*done)
        target->doubt = doubt_about(mirror, input, &found);
    return GC_OK;
}

gc_status gc_target_open(struct gc_target *target, struct gc_output *output,
                         struct gc_output_options options)
{
    struct stat made;
    uint64_t holder;

    options.exclusive = target->is_free;
    gc_status status = gc_output_open_entry(
        output, target->cursor.fd, target->name.text + target->name.leaf, target->shown, &options);
    if (status != GC_OK)
        return status;
    if (fstat(output->fd, &made) != 0)
        return gc_fail_to_create(target->shown);
    return claim(target, &made, &holder);
}

bool gc_target_was_taken(const struct gc_target *target, int error)
{
    return target->is_free && error == EEXIST;
}
