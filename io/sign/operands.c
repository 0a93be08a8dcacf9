#include "io/sign/operands.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

static gc_status visit(void *context, const struct gc_walk_entry *found)
{
    struct gc_operands *operands = context;
    mode_t mode = found->stat.st_mode;

    if (S_ISREG(mode))
        return gc_files_add(&operands->files, found);
    gc_signing_check(operands->run, gc_fail(GC_ERR_ARGUMENT, "%s is %s", found->path,
                                            S_ISLNK(mode) ? "a symbolic link; -follow follows it"
                                                          : "neither a file nor a directory"));
    return GC_OK;
}

static gc_status enter(void *context, const struct gc_walk_entry *found, bool *wanted)
{
    *wanted = false;
    return gc_files_add(&((struct gc_operands *)context)->directories, found);
}

static void report(void *context)
{
    gc_signing_check(((struct gc_operands *)context)->run, GC_ERR_SYSTEM);
}

gc_status gc_operands_open(struct gc_operands *operands, struct gc_signing *run)
{
    *operands = (struct gc_operands){.run = run};
    return gc_walk_create(&operands->walk, &run->rules,
                          &(struct gc_walk_visitor){visit, enter, report, operands},
                          gc_engine_workers(run->engine));
}

void gc_operands_close(struct gc_operands *operands)
{
    gc_walk_destroy(operands->walk);
    gc_files_release(&operands->files);
    gc_files_release(&operands->directories);
}

gc_status gc_operands_add(struct gc_operands *operands, const char *path, bool named)
{
    return gc_walk_path(operands->walk, path, named);
}

static bool signs_one_of(const struct gc_set *files, const char *path)
{
    char signed_path[PATH_MAX];
    struct stat file;

    if (!gc_has_signature_suffix(path))
        return false;
    *(char *)mempcpy(signed_path, path, strlen(path) - strlen(GC_SSHSIG_SUFFIX)) = '\0';
    return stat(signed_path, &file) == 0 && gc_set_has(files, gc_id_of_file(&file));
}

/* A shell's * yields FILE.sig along with FILE. It is that file's signature, and not an input. */
static gc_status skip_signatures(struct gc_files *files, struct gc_meter *meter)
{
    struct gc_set all = {0};
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < files->count; i++)
        status = gc_set_add(&all, files->items[i].id);
    for (size_t i = 0; status == GC_OK && i < files->count; i++) {
        struct gc_file *file = &files->items[i];
        file->skipped = signs_one_of(&all, file->path);
        meter->total += file->skipped ? 0 : file->size;
    }
    gc_set_clear(&all);
    return status;
}

static gc_status take_files(struct gc_signing *run, struct gc_files *files)
{
    gc_status status = skip_signatures(files, run->meter);

    for (size_t i = 0; status == GC_OK && i < files->count; i += GC_SIGN_WINDOW)
        status = run->take_files(run, files->items + i, gc_min(files->count - i, GC_SIGN_WINDOW));
    return status;
}

static size_t depth_of(const char *directory)
{
    char real[PATH_MAX];
    size_t depth = 0;

    for (const char *at = realpath(directory, real) ? real : directory; *at; at++)
        depth += at[0] == '/' && at[1] != '\0';
    return depth;
}

/* The deepest come first, since a directory's list must take in the lists below it. */
static gc_status take_directories(struct gc_signing *run, const struct gc_files *directories)
{
    size_t *depths = calloc(directories->count + 1, sizeof *depths), deepest = 0;
    struct gc_set seen = {0};
    gc_status status = GC_OK;

    if (!depths)
        return gc_fail_memory();
    for (size_t i = 0; i < directories->count; i++)
        deepest = gc_max(deepest, depths[i] = depth_of(directories->items[i].path));
    for (size_t depth = deepest + 1; depth-- > 0;)
        for (size_t i = 0; status == GC_OK && i < directories->count; i++) {
            const struct gc_file *directory = &directories->items[i];
            if (depths[i] != depth || gc_set_has(&seen, directory->id))
                continue;
            status = gc_set_add(&seen, directory->id);
            if (status == GC_OK)
                status = run->take_directory(run, directory->path);
        }
    gc_set_clear(&seen);
    free(depths);
    return status;
}

gc_status gc_operands_run(struct gc_operands *operands)
{
    gc_status status = gc_walk_finish(operands->walk);

    if (status == GC_OK)
        status = take_files(operands->run, &operands->files);
    return status == GC_OK ? take_directories(operands->run, &operands->directories) : status;
}
