/* A mirror's directories: making them before the files are written, and finishing them after. */
#include "io/tree/mirror.h"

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
    struct gc_tree_writer *writer = &mirror->writer;
    struct gc_directory_model model = {entry->mode, entry->modified,
                                       .only_limits = entry->is_parent || name->length == 0};
    struct stat found;

    if (fstat(writer->cursor.fd, &found) != 0)
        return false;
    if (gc_set_has(&mirror->inputs, gc_id_of_file(&found)) ||
        gc_set_has(&mirror->inputs, entry->name))
        return true;
    return final ? gc_tree_writer_finish_directory(writer, &model)
                 : gc_tree_writer_prepare_directory(writer, name, &model);
}

static gc_status shape_directory(struct gc_mirror *mirror, const struct gc_entry *entry, bool final)
{
    struct gc_tree_writer *writer = &mirror->writer;
    struct gc_name name;
    gc_status status = gc_name_directory(&name, entry->path);

    /* A root such as "." stands for the output directory, which is ours only if we made it. */
    if (status != GC_OK || (name.length == 0 && !writer->is_new))
        return status;
    if (final ? !gc_cursor_enter(&writer->cursor, &name)
              : !gc_tree_writer_make_directory(writer, &name, entry->mode, &mirror->inputs))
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

    return status == GC_OK && sync == GC_SYNC_ALWAYS ? gc_tree_writer_sync(&mirror->writer)
                                                     : status;
}
