#include "cmd/run/run.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/run/compression.h"
#include "cmd/run/single.h"
#include "cmd/run/tree.h"
#include "io/file/descriptor.h"
#include "io/format/age/key_text.h"
#include "pinned/secret.h"

static const char *flag_for_one_file(const struct gc_run_options *options)
{
    if (options->in || options->out)
        return options->in ? "-in" : "-out";
    if (options->exec)
        return "-exec";
    if (options->offset.given)
        return "-offset";
    return options->length.given ? "-length" : NULL;
}

static const char *flag_for_walk(const struct gc_outdir_options *options)
{
    if (options->list || options->null_list)
        return options->list ? "-files-from" : "-null-list";
    if (options->suffix)
        return "-suffix";
    if (options->exclude.count > 0)
        return "-exclude";
    return options->follow ? "-follow" : NULL;
}

static const char *flag_for_outdir(const struct gc_outdir_options *options)
{
    if (options->update)
        return "-update";
    return options->skip_existing ? "-skip-existing" : NULL;
}

/* -check takes one operand as it takes -in, unless that is a directory. */
static bool checks_many(const struct gc_run *run, const struct gc_words *paths)
{
    struct stat file;

    if (!run->discard)
        return false;
    return paths->count > 1 || flag_for_walk(&run->options->tree) ||
           (paths->count == 1 && !gc_is_standard_stream(paths->words[0]) &&
            stat(paths->words[0], &file) == 0 && S_ISDIR(file.st_mode));
}

static gc_status take_input(struct gc_run *run, const struct gc_arguments *arguments)
{
    const struct gc_run_options *options = run->options;
    const char *path = options->in;

    /* A word that names no file may be half of an unquoted password, so it is not repeated. */
    if (run->takes_bare_input && !path && arguments->operands.count == 1) {
        path = arguments->operands.words[0];
        if (!gc_is_standard_stream(path) && access(path, F_OK) != 0 &&
            (gc_password_is_given(&options->password) || gc_age_holds_identity(path)))
            return gc_arguments_refuse_operands(arguments, ", and no file has that name");
    } else if (arguments->operands.count > 0) {
        return gc_arguments_refuse_operands(arguments,
                                            "; name files with -in and -out, or give -outdir");
    }
    if (path && options->exec)
        return gc_fail(GC_ERR_ARGUMENT, "%s does not go with -exec",
                       options->in ? "-in" : "an input file");
    run->in = gc_is_standard_stream(path) ? NULL : path;
    run->producer =
        (struct gc_producer){.command = options->exec, .environment = arguments->environment};
    return GC_OK;
}

gc_status gc_run_take_paths(struct gc_run *run, const struct gc_arguments *arguments)
{
    const struct gc_outdir_options *options = &run->options->tree;
    const char *flag = flag_for_outdir(options);

    run->is_tree = run->paths_only || options->directory || checks_many(run, &arguments->operands);
    if (!options->directory && (flag || (!run->is_tree && (flag = flag_for_walk(options)))))
        return gc_fail(GC_ERR_ARGUMENT, "%s needs -outdir", flag);
    if (!run->is_tree)
        return take_input(run, arguments);
    if ((flag = flag_for_one_file(run->options)))
        return gc_fail(GC_ERR_ARGUMENT, "%s does not go with %s", flag,
                       options->directory ? "-outdir" : "checking many files");
    if (options->update && options->skip_existing)
        return gc_fail(GC_ERR_ARGUMENT, "-update does not go with -skip-existing");
    if (options->null_list && !options->list)
        return gc_fail(GC_ERR_ARGUMENT, "-null-list needs -files-from");
    if (arguments->operands.count == 0 && !options->list)
        return gc_fail(GC_ERR_ARGUMENT, "%s needs a PATH to read, or -files-from",
                       run->paths_only      ? arguments->command
                       : options->directory ? "-outdir"
                                            : "-check");
    if (options->suffix && (strchr(options->suffix, '/') || strlen(options->suffix) >= NAME_MAX))
        return gc_fail(GC_ERR_ARGUMENT, "-suffix must have no slash, and fit in a file name");
    run->paths = arguments->operands;
    return GC_OK;
}

gc_status gc_run_begin(struct gc_run *run, const struct gc_cipher *cipher,
                       enum gc_direction direction)
{
    struct gc_engine_config config = gc_engine_options_config(&run->options->engine);
    struct stat file;

    run->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gc_status status = gc_engine_open(&run->engine, &config);
    if (status == GC_OK && cipher)
        status =
            (run->is_tree ? gc_engine_admit_many : gc_engine_admit)(run->engine, cipher, direction);
    if (status == GC_OK && gc_password_stat(&run->options->password, &file))
        status = gc_run_guard_inode(run, &file, "the password file");
    return status == GC_OK && !run->is_tree ? gc_run_single_begin(run) : status;
}

gc_status gc_run_convert(struct gc_run *run, struct gc_request request)
{
    const struct gc_run_options *options = run->options;
    struct gc_transfer *transfer = &request.transfer;
    struct gc_range range = {options->offset.value,
                             options->length.given ? options->length.value : UINT64_MAX};

    transfer->engine = run->engine;
    transfer->range = options->offset.given || options->length.given ? &range : NULL;
    transfer->chunk_size = options->chunk_size.given ? gc_max(options->chunk_size.value, 1) : 0;
    transfer->pipeline = options->pipeline;
    transfer->may_map = true;
    transfer->meter = &run->progress.meter;

    gc_status status = run->is_tree ? gc_run_tree(run, &request) : gc_run_single(run, &request);
    if (status == GC_OK && options->verbose && request.compression &&
        request.direction == GC_ENCRYPT)
        gc_compression_report(request.compression, run->engine);
    return status;
}

gc_status gc_run_end(struct gc_run *run, gc_status status)
{
    struct gc_outcome outcome;

    gc_outcome_save(&outcome, gc_conversion_release(&run->single, status));
    gc_producer_stop(&run->producer);
    gc_secret_free(run->password);
    gc_engine_abandon(run->engine);
    free(run->guarded);
    return gc_outcome_restore(&outcome);
}
