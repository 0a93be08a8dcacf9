#include "io/tree/mirror.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

gc_status gc_mirror_open(struct gc_mirror *mirror, const struct gc_mirror_options *options,
                         struct gc_spool *files)
{
    *mirror = (struct gc_mirror){.options = *options, .files = files};
    for (size_t i = 0; i < GC_MIRROR_SHARDS; i++)
        mirror->shards[i] = (struct gc_mirror_shard){.lock = PTHREAD_MUTEX_INITIALIZER};

    gc_status status = gc_writer_open(&mirror->writer, options->directory, options->hooks);
    if (status != GC_OK)
        return status;
    mirror->directories =
        (struct gc_spool){.directory = mirror->writer.fd, .hooks = options->hooks};
    if (!realpath(options->directory, mirror->real_directory))
        mirror->real_directory[0] = '\0';
    if (mirror->writer.ignores_case)
        gc_fold_case(mirror->real_directory);
    return GC_OK;
}

void gc_mirror_close(struct gc_mirror *mirror)
{
    for (size_t i = 0; i < GC_MIRROR_SHARDS; i++)
        gc_set_clear(&mirror->shards[i].outputs);
    gc_set_clear(&mirror->inputs);
    gc_set_clear(&mirror->earlier);
    gc_set_clear(&mirror->names);
    gc_set_clear(&mirror->added);
    gc_set_clear(&mirror->unmade);
    gc_spool_close(&mirror->directories);
    gc_writer_close(&mirror->writer);
}

/* Reports a failure that concerns one path, and so does not end the run. */
static gc_status report(const struct gc_mirror *mirror, gc_status status)
{
    if (status != GC_OK)
        mirror->options.failed(mirror->options.context);
    return GC_OK;
}

/* Names */

/* Names that the output's file system takes for one get one digest. */
static gc_status digest_name(const struct gc_mirror *mirror, struct gc_id *id,
                             const struct gc_name *name)
{
    size_t length = name->length - (name->length > 0 && name->leaf == name->length);
    char folded[sizeof name->text];

    if (!mirror->writer.ignores_case)
        return gc_id_of_name(id, name->text, length);
    gc_fold_case(memcpy(folded, name->text, name->length + 1));
    return gc_id_of_name(id, folded, length);
}

/* An entry's path with every link resolved or, where realpath() fails, as it was given. */
static void resolve(struct gc_mirror *mirror, char real[2 * PATH_MAX],
                    const struct gc_walk_entry *found)
{
    char *prefix = mirror->last_prefix;
    size_t length = found->plain_from;
    const char *rest = found->path + length + strspn(found->path + length, "/");

    if (!mirror->last_real[0] || strncmp(prefix, found->path, length) != 0 || prefix[length]) {
        *(char *)mempcpy(prefix, found->path, length) = '\0';
        const char *given = length > 0 ? prefix : ".";
        if (!realpath(given, mirror->last_real))
            memcpy(mirror->last_real, given, strlen(given) + 1);
    }
    char *end = stpcpy(real, mirror->last_real);
    if (*rest)
        stpcpy(stpcpy(end, gc_separator_after(real)), rest);
}

/* What follows the output directory in a real path, or NULL if it is not below it. */
static const char *find_place(const struct gc_mirror *mirror, char *real)
{
    const char *directory = mirror->real_directory;
    size_t length = strlen(directory);

    if (mirror->writer.ignores_case)
        gc_fold_case(real);
    if (length == 0 || strncmp(real, directory, length) != 0)
        return NULL;
    if (real[length] == '/')
        return real + length + 1;
    return real[length] == '\0' || length == 1 ? real + length : NULL;
}

/* Inputs */

struct input {
    struct gc_entry entry;
    struct gc_id real; /* the digest of its real path */
    bool is_output_directory;
};

static gc_status identify(struct gc_mirror *mirror, struct input *input,
                          const struct gc_walk_entry *found)
{
    char real[2 * PATH_MAX];

    gc_entry_init(&input->entry, found);
    resolve(mirror, real, found);
    gc_status status = gc_id_of_name(&input->real, real, strlen(real));

    const char *place = find_place(mirror, real);
    input->is_output_directory =
        (place && !*place) || gc_id_equals(input->entry.id, mirror->writer.id);
    if (status == GC_OK && place)
        status = gc_id_of_name(&input->entry.place, place, strlen(place));
    return status;
}

static gc_status protect(struct gc_mirror *mirror, const struct input *input, struct gc_id link)
{
    gc_status status = gc_set_add(&mirror->inputs, input->entry.id);

    if (status == GC_OK && gc_id_is_set(input->entry.place))
        status = gc_set_add(&mirror->inputs, input->entry.place);
    return status == GC_OK && gc_id_is_set(link) ? gc_set_add(&mirror->inputs, link) : status;
}

gc_status gc_mirror_protect(struct gc_mirror *mirror, const struct gc_walk_entry *found)
{
    struct input input;
    gc_status status = identify(mirror, &input, found);

    return status == GC_OK ? protect(mirror, &input, found->link) : status;
}

/* Sets *is_new unless this pair has been noted before. */
static gc_status note_pair(struct gc_mirror *mirror, struct gc_id a, struct gc_id b, bool *is_new)
{
    size_t before = mirror->added.count;
    gc_status status =
        gc_set_add(&mirror->added, (struct gc_id){(a.high ^ b.high << 1) | 1, a.low ^ b.low << 1});

    *is_new = mirror->added.count > before;
    return status;
}

static gc_status spool_directory(struct gc_mirror *mirror, struct gc_entry *entry)
{
    gc_status status = gc_set_add(&mirror->names, gc_mirror_directory_key(entry->name));

    entry->size = 0;
    return status == GC_OK ? gc_spool_add(&mirror->directories, entry) : status;
}

/* The output of a directory above a root must be as private as it is. A link there is an input. */
static gc_status add_parent(struct gc_mirror *mirror, const char *path)
{
    struct gc_walk_entry found = {.path = path};
    struct gc_entry entry;
    struct gc_name name;
    struct gc_id id;
    bool is_new = false;

    gc_status status = gc_name_directory(&name, path);
    if (status == GC_OK && name.length > 0 &&
        (status = gc_id_of_name(&id, path, strlen(path))) == GC_OK)
        status = note_pair(mirror, id, (struct gc_id){0}, &is_new);
    if (status != GC_OK || !is_new)
        return status;
    if (lstat(path, &found.stat) != 0)
        return gc_fail_errno("cannot read %s", path);
    if (S_ISLNK(found.stat.st_mode)) {
        if ((status = gc_set_add(&mirror->inputs, gc_id_of_file(&found.stat))) != GC_OK)
            return status;
        if (stat(path, &found.stat) != 0)
            return gc_fail_errno("cannot read %s", path);
    }
    gc_entry_init(&entry, &found);
    entry.is_parent = true;
    status = digest_name(mirror, &entry.name, &name);
    return status == GC_OK ? spool_directory(mirror, &entry) : status;
}

/* The parents that a root shares with the one before have been added. */
static gc_status add_parents(struct gc_mirror *mirror, const char *path)
{
    char *last = mirror->last_root;
    size_t at = 0;
    gc_status status = GC_OK;

    while (path[at] && path[at] == last[at])
        at++;
    for (; status == GC_OK && path[at]; at++) {
        last[at] = '\0';
        if (path[at] == '/')
            status = add_parent(mirror, last);
        last[at] = path[at];
    }
    last[at] = '\0';
    return status;
}

/* Sets *is_new unless this input has been given this name before. */
static gc_status name_input(struct gc_mirror *mirror, struct input *input,
                            const struct gc_name *name, bool is_root, bool *is_new)
{
    gc_status status = is_root ? add_parents(mirror, input->entry.path) : GC_OK;

    if (status == GC_OK)
        status = digest_name(mirror, &input->entry.name, name);
    return status == GC_OK ? note_pair(mirror, input->entry.name, input->real, is_new) : status;
}

bool gc_mirror_keeps(const struct gc_mirror *mirror, const struct gc_entry *input,
                     const struct stat *output)
{
    const struct gc_mirror_options *options = &mirror->options;

    if (options->existing != GC_EXISTING_UPDATE)
        return options->existing == GC_EXISTING_KEEP;
    return gc_writer_is_same_time(&mirror->writer, input->modified, output->st_mtim) &&
           options->size_fits(options->context, input->size, (uint64_t)output->st_size);
}

static bool is_out_of_reach(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == ENAMETOOLONG;
}

/* Where outputs lie among the inputs, those of an earlier run must not be read. */
static gc_status note_earlier_output(struct gc_mirror *mirror, const struct gc_entry *input,
                                     const struct gc_name *name, bool *pending)
{
    struct gc_cursor *cursor = &mirror->writer.cursor;
    struct stat found;

    if (!gc_cursor_enter(cursor, name) ||
        fstatat(cursor->fd, name->text + name->leaf, &found, AT_SYMLINK_NOFOLLOW) != 0)
        return is_out_of_reach(errno)
                   ? GC_OK
                   : gc_fail_errno("%s: cannot look for its output", input->path);
    if (!S_ISREG(found.st_mode))
        return GC_OK;
    *pending = !gc_mirror_keeps(mirror, input, &found);
    if (found.st_nlink > 1 || gc_id_equals(gc_id_of_file(&found), input->id) ||
        gc_id_equals(input->place, input->name))
        return GC_OK;
    return gc_set_add(&mirror->earlier, gc_id_of_file(&found));
}

gc_status gc_mirror_add_file(struct gc_mirror *mirror, const struct gc_walk_entry *found,
                             bool *pending)
{
    const struct gc_mirror_options *options = &mirror->options;
    struct input input;
    struct gc_name name;
    bool is_new;

    *pending = false;
    gc_status status = identify(mirror, &input, found);
    if (status != GC_OK || (status = protect(mirror, &input, found->link)) != GC_OK)
        return status;
    if ((status = gc_name_file(&name, found->path, options->suffix)) != GC_OK)
        return report(mirror, status);
    status = name_input(mirror, &input, &name, found->is_root, &is_new);
    if (status != GC_OK || !is_new)
        return status;
    if (gc_set_has(&mirror->names, input.entry.name))
        return report(mirror, gc_fail(GC_ERR_ARGUMENT, "%s: another output is named %s%s%s",
                                      found->path, options->directory,
                                      gc_separator_after(options->directory), name.text));

    *pending = true;
    status = gc_set_add(&mirror->names, input.entry.name);
    if (status == GC_OK)
        status = gc_spool_add(mirror->files, &input.entry);
    if (status != GC_OK || options->existing == GC_EXISTING_REPLACE || mirror->writer.is_new)
        return status;
    return note_earlier_output(mirror, &input.entry, &name, pending);
}

/* Two directories may share a name: their files are merged. */
gc_status gc_mirror_add_directory(struct gc_mirror *mirror, const struct gc_walk_entry *found,
                                  enum gc_directory_verdict *verdict)
{
    struct input input;
    struct gc_name name;
    bool is_new;

    *verdict = GC_DIRECTORY_DECLINED;
    gc_status status = identify(mirror, &input, found);
    if (status != GC_OK)
        return status;
    if (input.is_output_directory && !found->is_root) {
        *verdict = GC_DIRECTORY_IS_OUTPUT;
        return GC_OK;
    }
    if ((status = gc_name_directory(&name, found->path)) != GC_OK)
        return report(mirror, status);
    status = protect(mirror, &input, found->link);
    if (status == GC_OK)
        status = name_input(mirror, &input, &name, found->is_root, &is_new);
    if (status != GC_OK || !is_new)
        return status;
    *verdict = GC_DIRECTORY_ADDED;
    return spool_directory(mirror, &input.entry);
}

/* Directories */

static gc_status fail_to_make(const char *path)
{
    if (errno == ELOOP)
        return gc_fail(GC_ERR_ARGUMENT,
                       "%s: its output would replace a symbolic link among the inputs", path);
    return gc_fail_errno("%s: cannot make a directory for its output", path);
}

/* An output directory that is itself an input is left as it is. */
static bool set_attributes(struct gc_mirror *mirror, const struct gc_entry *entry,
                           const struct gc_name *name, bool final)
{
    struct gc_writer *writer = &mirror->writer;
    struct gc_directory_model model = {entry->mode, entry->modified,
                                       .only_limits = entry->is_parent || name->length == 0};
    struct stat found;

    if (fstat(writer->cursor.fd, &found) != 0)
        return false;
    if (gc_set_has(&mirror->inputs, gc_id_of_file(&found)) ||
        gc_set_has(&mirror->inputs, entry->name))
        return true;
    return final ? gc_writer_finish_directory(writer, &model)
                 : gc_writer_prepare_directory(writer, name, &model);
}

static gc_status shape_directory(struct gc_mirror *mirror, const struct gc_entry *entry, bool final)
{
    struct gc_writer *writer = &mirror->writer;
    struct gc_name name;
    gc_status status = gc_name_directory(&name, entry->path);

    /* A root such as "." stands for the output directory, which is ours only if we made it. */
    if (status != GC_OK || (name.length == 0 && !writer->is_new))
        return status;
    if (final ? !gc_cursor_enter(&writer->cursor, &name)
              : !gc_writer_make_directory(writer, &name, entry->mode, &mirror->inputs))
        return fail_to_make(entry->path);
    if (!set_attributes(mirror, entry, &name, final))
        return gc_fail_errno("%s: cannot give its mode and time to the output", entry->path);
    return GC_OK;
}

static gc_status shape_directories(struct gc_mirror *mirror, bool final)
{
    struct gc_group group;
    struct gc_entry entry;
    uint64_t position;
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < mirror->directories.group_count; i++) {
        status = gc_spool_read_group(&mirror->directories, i, &group);
        while (status == GC_OK && gc_group_next(&group, &entry, &position)) {
            if (gc_set_has(&mirror->unmade, entry.name) ||
                shape_directory(mirror, &entry, final) == GC_OK)
                continue;
            mirror->options.failed(mirror->options.context);
            status = gc_set_add(&mirror->unmade, entry.name);
        }
    }
    gc_cursor_release(&mirror->writer.cursor);
    return status;
}

gc_status gc_mirror_begin(struct gc_mirror *mirror)
{
    gc_set_clear(&mirror->added);
    return shape_directories(mirror, false);
}

gc_status gc_mirror_finish(struct gc_mirror *mirror, enum gc_sync sync)
{
    gc_status status = shape_directories(mirror, true);

    return status == GC_OK && sync == GC_SYNC_ALWAYS ? gc_writer_sync(&mirror->writer) : status;
}
