/* Finding the inputs. It holds one directory open at a time, however deep the tree. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io/tree/tree.h"

#define fail_to_read(path) gc_fail_errno("cannot read %s", path)

/* A failure that concerns one path does not end the survey. */
static gc_status go_on(const struct gc_tree *tree, gc_status status)
{
    if (status != GC_OK)
        tree->options.failed(tree->options.context);
    return GC_OK;
}

static gc_status skip(const struct gc_tree *tree, const char *path, const char *reason)
{
    tree->options.skipped(tree->options.context, path, reason);
    return GC_OK;
}

enum claim { CLAIM_FREE, CLAIM_REPEATED, CLAIM_TAKEN };

static gc_status claim_name(struct gc_tree *tree, const struct gc_name *name,
                            const struct stat *file, enum claim *claim)
{
    struct gc_id id, input = gc_id_of_file(file);

    gc_status status = gc_id_of_name(&id, name->text, name->length);
    if (status != GC_OK)
        return status;

    struct gc_id pair = {(id.high ^ input.high << 1) | 1, id.low ^ input.low};
    if (gc_set_has(&tree->pairs, pair))
        *claim = CLAIM_REPEATED;
    else
        *claim = gc_set_has(&tree->names, id) ? CLAIM_TAKEN : CLAIM_FREE;
    status = gc_set_add(&tree->names, id);
    return status == GC_OK ? gc_set_add(&tree->pairs, pair) : status;
}

static bool is_out_of_reach(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == ENAMETOOLONG;
}

/* Where outputs lie among the inputs, those of the run that is being resumed must not be read. */
static gc_status note_earlier_output(struct gc_tree *tree, const char *path,
                                     const struct gc_name *name, const struct stat *input,
                                     bool *exists)
{
    struct stat found;

    if (!gc_cursor_enter(&tree->cursor, name, false) ||
        fstatat(tree->cursor.fd, name->text + name->leaf, &found, AT_SYMLINK_NOFOLLOW) != 0)
        return is_out_of_reach(errno) ? GC_OK
                                      : gc_fail_errno("%s: cannot look for its output", path);
    *exists = S_ISREG(found.st_mode);
    if (!*exists || found.st_nlink > 1 || gc_id_equals(gc_id_of_file(&found), gc_id_of_file(input)))
        return GC_OK;
    return gc_set_add(&tree->earlier, gc_id_of_file(&found));
}

static gc_status add_file(struct gc_tree *tree, const char *path, const struct stat *file)
{
    struct gc_name name;
    enum claim claim;
    bool done = false;

    if (!gc_suffix_fits(tree->options.suffix, path))
        return skip(tree, path, "it lacks the suffix");
    gc_status status = gc_name_file(&name, path, tree->options.suffix);
    if (status != GC_OK)
        return go_on(tree, status);
    status = claim_name(tree, &name, file, &claim);
    if (status != GC_OK || claim == CLAIM_REPEATED)
        return status;
    if (claim == CLAIM_TAKEN)
        return go_on(tree, gc_fail(GC_ERR_ARGUMENT, "%s: another output is named %s%s%s", path,
                                   tree->options.directory,
                                   gc_separator_after(tree->options.directory), name.text));

    tree->size += (uint64_t)file->st_size;
    status = gc_spool_add(&tree->files, path, file);
    if (status == GC_OK && tree->options.skip_existing)
        status = note_earlier_output(tree, path, &name, file, &done);
    if (!done)
        tree->options.pending(tree->options.context, (uint64_t)file->st_size);
    return status;
}

/* Two directories may share a name: their files are merged. */
static gc_status add_directory(struct gc_tree *tree, const char *path, const struct stat *file)
{
    struct gc_name name;
    enum claim claim;

    gc_status status = gc_name_directory(&name, path);
    if (status != GC_OK)
        return go_on(tree, status);
    /* A copy with its mode would shut out the run that comes once it can be read. */
    if (access(path, R_OK | X_OK) != 0)
        return go_on(tree, fail_to_read(path));
    status = claim_name(tree, &name, file, &claim);
    if (status != GC_OK || claim == CLAIM_REPEATED)
        return status;
    return gc_spool_add(&tree->directories, path, file);
}

static gc_status add(struct gc_tree *tree, const char *path, const struct stat *file)
{
    gc_status status = gc_set_add(&tree->inputs, gc_id_of_file(file));

    if (status != GC_OK)
        return status;
    if (S_ISREG(file->st_mode))
        return add_file(tree, path, file);
    if (S_ISDIR(file->st_mode))
        return add_directory(tree, path, file);
    return skip(tree, path,
                S_ISLNK(file->st_mode) ? "it is a symbolic link" : "it is a special file");
}

static gc_status add_child(struct gc_tree *tree, int fd, const char *parent, const char *leaf)
{
    char path[PATH_MAX + NAME_MAX + 1];
    struct stat file;

    if (snprintf(path, sizeof path, "%s%s%s", parent, gc_separator_after(parent), leaf) >= PATH_MAX)
        return go_on(tree, gc_fail(GC_ERR_SYSTEM, "cannot read %s: the path is too long", path));
    if (fstatat(fd, leaf, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return go_on(tree, fail_to_read(path));
    if (gc_id_equals(gc_id_of_file(&file), tree->id))
        return tree->is_new ? GC_OK : skip(tree, path, "it is the output directory");
    return add(tree, path, &file);
}

static gc_status add_children(struct gc_tree *tree, const struct gc_entry *parent)
{
    int fd;
    gc_status status = gc_entry_open(parent, &fd);
    if (status != GC_OK)
        return go_on(tree, status);

    DIR *directory = fdopendir(fd);
    if (!directory) {
        status = fail_to_read(parent->path);
        close(fd);
        return go_on(tree, status);
    }
    for (struct dirent *child; status == GC_OK && (errno = 0, child = readdir(directory));)
        if (strcmp(child->d_name, ".") != 0 && strcmp(child->d_name, "..") != 0)
            status = add_child(tree, fd, parent->path, child->d_name);
    if (status == GC_OK && errno != 0)
        status = go_on(tree, fail_to_read(parent->path));
    closedir(directory);
    return status;
}

/* No file may take the name of a directory on the way, and no output that of a link on it. */
static gc_status note_parent(struct gc_tree *tree, const char *path)
{
    struct gc_name name;
    struct stat file;
    struct gc_id id;

    gc_status status = gc_name_directory(&name, path);
    if (status == GC_OK)
        status = gc_id_of_name(&id, name.text, name.length);
    if (status == GC_OK)
        status = gc_set_add(&tree->names, id);
    if (status != GC_OK || name.length == 0)
        return status;
    if (lstat(path, &file) != 0)
        return fail_to_read(path);
    return S_ISLNK(file.st_mode) ? gc_set_add(&tree->inputs, gc_id_of_file(&file)) : GC_OK;
}

/* Those that it shares with the path before have been noted. */
static gc_status note_parents(struct gc_tree *tree, const char *path)
{
    char *last = tree->last_path;
    size_t at = 0;
    gc_status status = GC_OK;

    while (path[at] && path[at] == last[at])
        at++;
    for (; status == GC_OK && path[at]; at++) {
        last[at] = '\0';
        if (path[at] == '/')
            status = note_parent(tree, last);
        last[at] = path[at];
    }
    last[at] = '\0';
    return status;
}

/* What an editor leaves in a list is hard to see, and may yet be part of a name. */
static gc_status fail_to_find(const char *path)
{
    if (*path && strchr(" \t", path[strlen(path) - 1]))
        return gc_fail_errno("cannot read \"%s\", which ends in a blank", path);
    if (strchr(path, '\r'))
        return gc_fail_errno("cannot read \"%s\", in which a lone CR ends no line", path);
    return gc_fail_errno("cannot read \"%s\"", path);
}

gc_status gc_tree_add(struct gc_tree *tree, const char *path)
{
    struct gc_name name;
    struct gc_entry directory;
    struct stat file;

    /* This also refuses a path of PATH_MAX bytes or more. */
    if (lstat(path, &file) != 0)
        return go_on(tree, fail_to_find(path));
    gc_status status = gc_name_directory(&name, path);
    if (status != GC_OK)
        return go_on(tree, status);

    status = note_parents(tree, path);
    if (status == GC_OK)
        status = add(tree, path, &file);
    while (status == GC_OK && gc_spool_has_next(&tree->directories))
        if ((status = gc_spool_next(&tree->directories, &directory)) == GC_OK)
            status = add_children(tree, &directory);
    return status;
}
