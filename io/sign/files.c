#include "io/sign/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/tree/entry.h"
#include "io/tree/name.h"
#include "kernels/base/numbers.h"

gc_status gc_files_add(struct gc_files *files, const struct gc_walk_entry *found)
{
    if (files->count == files->capacity) {
        size_t capacity = gc_max(2 * files->capacity, 64);
        struct gc_file *items = reallocarray(files->items, capacity, sizeof *items);
        if (!items)
            return gc_fail_memory();
        *files = (struct gc_files){items, files->count, capacity};
    }
    char *path = strdup(found->path);
    if (!path)
        return gc_fail_memory();
    files->items[files->count++] = (struct gc_file){.path = path,
                                                    .id = gc_id_of_file(&found->stat),
                                                    .size = (uint64_t)found->stat.st_size,
                                                    .modified = found->stat.st_mtim,
                                                    .mode = found->stat.st_mode,
                                                    .followed = gc_id_is_set(found->link)};
    return GC_OK;
}

void gc_files_release(struct gc_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
}

const char *gc_file_kind(const struct gc_file *file)
{
    return S_ISLNK(file->mode) ? "a symbolic link" : "a special file";
}

gc_status gc_path_join(char path[PATH_MAX], const char *directory, const char *name,
                       const char *suffix)
{
    const char *separator = *directory ? gc_separator_after(directory) : "";

    if (snprintf(path, PATH_MAX, "%s%s%s%s", directory, separator, name, suffix) >= PATH_MAX)
        return gc_fail(GC_ERR_SYSTEM, "%s%s%s%s: the path is too long", directory, separator, name,
                       suffix);
    return GC_OK;
}

bool gc_has_signature_suffix(const char *path)
{
    return gc_suffix_fits((struct gc_suffix){GC_SSHSIG_SUFFIX, .remove = true}, path);
}

gc_status gc_open_regular(struct gc_input *input, const char *path, bool follow)
{
    /* O_NONBLOCK, in case it is a FIFO. */
    int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW);
    int fd = TEMP_FAILURE_RETRY(open(path, flags));

    if (fd < 0 && errno == ELOOP && !follow)
        return gc_fail(GC_ERR_ARGUMENT, "%s is a symbolic link; -follow follows it", path);
    if (fd < 0)
        return gc_fail_errno("cannot read %s", path);
    gc_status status = gc_input_adopt(input, fd, path);
    if (status == GC_OK && !S_ISREG(input->stat.st_mode))
        return gc_fail(GC_ERR_FORMAT, "%s is not a regular file", path);
    return status;
}

/* A directory's contents */

static gc_status visit(void *context, const struct gc_walk_entry *found)
{
    struct gc_contents *contents = context;

    if (S_ISDIR(found->stat.st_mode))
        return GC_OK;
    if (!found->is_root)
        return gc_files_add(&contents->files, found);
    gc_signing_check(contents->run, gc_fail_replaced(found->path));
    return GC_OK;
}

static void report(void *context)
{
    gc_signing_check(((struct gc_contents *)context)->run, GC_ERR_SYSTEM);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct gc_file *)a)->path, ((const struct gc_file *)b)->path);
}

gc_status gc_contents_read(struct gc_contents *contents, struct gc_signing *run,
                           const char *directory)
{
    struct gc_walk_visitor visitor = {.visit = visit, .failed = report, .context = contents};
    struct gc_walk_rules rules = run->rules;

    /* Or else anyone could add a file unnoticed, by naming it like one. */
    rules.with_temporaries = true;
    *contents = (struct gc_contents){
        .prefix_size = strlen(directory) + strlen(gc_separator_after(directory)), .run = run};
    gc_status status =
        gc_walk_create(&contents->walk, &rules, &visitor, gc_engine_workers(run->engine));
    if (status == GC_OK)
        status = gc_walk_path(contents->walk, directory, false);
    if (status == GC_OK)
        status = gc_walk_finish(contents->walk);
    if (contents->files.count > 0)
        qsort(contents->files.items, contents->files.count, sizeof(struct gc_file), compare_paths);
    return status;
}

void gc_contents_release(struct gc_contents *contents)
{
    gc_files_release(&contents->files);
    gc_walk_destroy(contents->walk);
}

struct gc_file *gc_contents_find(const struct gc_contents *contents, const char *name)
{
    for (size_t low = 0, high = contents->files.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct gc_file *file = &contents->files.items[middle];
        int order = strcmp(name, file->path + contents->prefix_size);

        if (order == 0)
            return file;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
