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

    gc_status status = gc_tree_writer_open(&mirror->writer, options->directory, options->hooks);
    if (status != GC_OK)
        return status;
    mirror->directories =
        (struct gc_spool){.directory = mirror->writer.fd, .hooks = options->hooks};
    if (!realpath(options->directory, mirror->real_directory))
        mirror->real_directory[0] = '\0';
    if (mirror->writer.ignores_case)
        gc_fold_case(mirror->real_directory);
    return gc_id_of_name(&mirror->own_place, "", 0);
}

void gc_mirror_close(struct gc_mirror *mirror)
{
    for (size_t i = 0; i < GC_MIRROR_SHARDS; i++)
        gc_set_clear(&mirror->shards[i].outputs);
    gc_set_clear(&mirror->inputs);
    gc_set_clear(&mirror->earlier);
    gc_set_clear(&mirror->file_names);
    gc_set_clear(&mirror->directory_names);
    gc_set_clear(&mirror->added);
    gc_set_clear(&mirror->unmade);
    gc_spool_close(&mirror->directories);
    gc_tree_writer_close(&mirror->writer);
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

/* Fills in an entry, but for its output's name. */
static gc_status identify(struct gc_mirror *mirror, struct gc_entry *entry,
                          const struct gc_walk_entry *found)
{
    char real[2 * PATH_MAX];

    gc_entry_init(entry, found);
    resolve(mirror, real, found);

    const char *place = find_place(mirror, real);
    return place ? gc_id_of_name(&entry->place, place, strlen(place)) : GC_OK;
}

static gc_status protect(struct gc_mirror *mirror, const struct gc_entry *entry, struct gc_id link)
{
    gc_status status = gc_set_add(&mirror->inputs, entry->id);

    if (status == GC_OK && gc_id_is_set(entry->place))
        status = gc_set_add(&mirror->inputs, entry->place);
    return status == GC_OK && gc_id_is_set(link) ? gc_set_add(&mirror->inputs, link) : status;
}

gc_status gc_mirror_protect(struct gc_mirror *mirror, const struct gc_walk_entry *found)
{
    struct gc_entry entry;
    gc_status status = identify(mirror, &entry, found);

    return status == GC_OK ? protect(mirror, &entry, found->link) : status;
}

/* Sets *is_new unless this pair has been noted before. */
static gc_status note_pair(struct gc_mirror *mirror, struct gc_id a, struct gc_id b, bool *is_new)
{
    size_t before = mirror->added.count;
    gc_status status =
        gc_set_add(&mirror->added, (struct gc_id){(a.high ^ b.high << 1) | 1, a.low ^ b.low});

    *is_new = mirror->added.count > before;
    return status;
}

static gc_status spool_directory(struct gc_mirror *mirror, struct gc_entry *entry)
{
    gc_status status = gc_set_add(&mirror->directory_names, entry->name);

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

static gc_status name_output(struct gc_mirror *mirror, struct gc_entry *entry,
                             const struct gc_name *name, bool is_root)
{
    gc_status status = is_root ? add_parents(mirror, entry->path) : GC_OK;

    return status == GC_OK ? digest_name(mirror, &entry->name, name) : status;
}

static bool is_same_input(const struct gc_entry *a, const struct gc_entry *b)
{
    char real_a[PATH_MAX], real_b[PATH_MAX];

    return gc_id_equals(a->id, b->id) ||
           (realpath(a->path, real_a) && realpath(b->path, real_b) && strcmp(real_a, real_b) == 0);
}

/* Reports a second file that asks for a name, unless it is the first one again. */
static gc_status check_repeated(const struct gc_mirror *mirror, const struct gc_entry *entry,
                                const struct gc_name *name, uint64_t first_position)
{
    const char *directory = mirror->options.directory;
    struct gc_entry first;
    struct gc_name first_name;

    gc_status status = gc_spool_read_at(mirror->files, first_position, &first);
    if (status == GC_OK)
        status = gc_name_file(&first_name, first.path, mirror->options.suffix);
    if (status != GC_OK ||
        (strcmp(first_name.text, name->text) == 0 && is_same_input(&first, entry)))
        return status;
    return report(mirror,
                  gc_fail(GC_ERR_ARGUMENT, "%s: another output is named %s%s%s", entry->path,
                          directory, gc_separator_after(directory), first_name.text));
}

bool gc_mirror_keeps(const struct gc_mirror *mirror, const struct gc_entry *input,
                     const struct stat *output)
{
    const struct gc_mirror_options *options = &mirror->options;

    if (options->existing != GC_EXISTING_UPDATE)
        return options->existing == GC_EXISTING_KEEP;
    return gc_tree_writer_is_same_time(&mirror->writer, input->modified, output->st_mtim) &&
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
    uint64_t position = mirror->files->end, holder = position;
    struct gc_entry entry;
    struct gc_name name;

    *pending = false;
    gc_status status = identify(mirror, &entry, found);
    if (status != GC_OK || (status = protect(mirror, &entry, found->link)) != GC_OK)
        return status;
    if ((status = gc_name_file(&name, found->path, mirror->options.suffix)) != GC_OK)
        return report(mirror, status);
    status = name_output(mirror, &entry, &name, found->is_root);
    if (status == GC_OK)
        status = gc_set_exchange(&mirror->file_names, entry.name, &holder);
    if (status == GC_OK && holder != position) {
        position = holder; /* the first file keeps the name */
        status = gc_set_exchange(&mirror->file_names, entry.name, &holder);
        return status == GC_OK ? check_repeated(mirror, &entry, &name, position) : status;
    }

    *pending = true;
    if (status == GC_OK && mirror->options.existing != GC_EXISTING_REPLACE &&
        !mirror->writer.is_new)
        status = note_earlier_output(mirror, &entry, &name, pending);
    entry.is_kept = !*pending;
    return status == GC_OK ? gc_spool_add(mirror->files, &entry) : status;
}

/* Two directories may share a name: their files are merged. */
gc_status gc_mirror_add_directory(struct gc_mirror *mirror, const struct gc_walk_entry *found,
                                  enum gc_directory_verdict *verdict)
{
    struct gc_entry entry;
    struct gc_name name;
    bool is_new;

    *verdict = GC_DIRECTORY_DECLINED;
    gc_status status = identify(mirror, &entry, found);
    if (status != GC_OK)
        return status;
    if (!found->is_root && (gc_id_equals(entry.id, mirror->writer.id) ||
                            gc_id_equals(entry.place, mirror->own_place))) {
        *verdict = GC_DIRECTORY_IS_OUTPUT;
        return GC_OK;
    }
    if ((status = gc_name_directory(&name, found->path)) != GC_OK)
        return report(mirror, status);
    status = protect(mirror, &entry, found->link);
    if (status == GC_OK)
        status = name_output(mirror, &entry, &name, found->is_root);
    if (status == GC_OK)
        status = note_pair(mirror, entry.name, entry.id, &is_new);
    if (status != GC_OK || !is_new)
        return status;
    *verdict = GC_DIRECTORY_ADDED;
    return spool_directory(mirror, &entry);
}
