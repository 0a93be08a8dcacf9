#include "cmd/run/signing.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/run/key_files.h"
#include "cmd/run/paths.h"
#include "cmd/run/run.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "io/filter/shape.h"
#include "io/format/age/header.h"
#include "io/sign/operands.h"
#include "pinned/secret.h"

const struct gc_option gc_namespace_flags[] = {
    {"n", "NAMESPACE", "What the signatures are for (default: file)",
     GC_TEXT(struct gc_signing, namespace)},
    {0},
};

gc_status gc_run_begin_signing(struct gc_run *run, struct gc_signing *signing,
                               const struct gc_arguments *arguments)
{
    if (!signing->namespace)
        signing->namespace = "file";
    if (!*signing->namespace || strlen(signing->namespace) > GC_SSHSIG_MAX_NAMESPACE)
        return gc_fail(GC_ERR_ARGUMENT, "-n takes 1 to %d bytes", GC_SSHSIG_MAX_NAMESPACE);

    run->paths_only = true;
    gc_status status = gc_run_take_paths(run, arguments);
    if (status == GC_OK)
        status = gc_run_begin(run, NULL, GC_ENCRYPT);
    signing->engine = run->engine;
    signing->meter = &run->progress.meter;
    signing->rules = gc_run_walk_rules(run);
    signing->failed = gc_report_failure;
    return status;
}

static gc_status read_text(char **text, struct gc_source *source)
{
    size_t size;
    bool sealed;

    gc_status status = gc_age_detect(source, &sealed);
    if (status != GC_OK)
        return status;
    if (sealed)
        return gc_fail(GC_ERR_FORMAT,
                       "%s is sealed; pipe it from `gpucrypt open`, and give - as its name",
                       source->name);
    if (!(*text = gc_secret_alloc(GC_AGE_MAX_KEY_FILE_SIZE + 1)))
        return gc_fail_memory();
    status = gc_source_read(source, (uint8_t *)*text, GC_AGE_MAX_KEY_FILE_SIZE + 1, &size);
    if (status == GC_OK && size > GC_AGE_MAX_KEY_FILE_SIZE)
        return gc_fail(GC_ERR_FORMAT, "%s is larger than the limit of %d MiB for a key file",
                       source->name, GC_AGE_MAX_KEY_FILE_SIZE >> 20);
    if (status != GC_OK || strlen(*text) == size)
        return status;
    gc_explain("%s is not a text file of keys", source->name);
    gc_shape_explain(GC_EXPECT_KEYS, *text, size);
    return GC_ERR_FORMAT;
}

gc_status gc_run_read_keys(char **text, struct gc_run *run, const char *path, const char *role)
{
    const char *list = run->options->tree.list;
    struct gc_input input = {0};

    *text = NULL;
    if (list && gc_is_stdin(list) && gc_is_stdin(path))
        return gc_fail(GC_ERR_ARGUMENT, "standard input cannot be both the list of files and %s",
                       role);
    gc_status status = gc_input_open_discreetly(&input, path);
    if (status == GC_OK)
        status = read_text(text, input.source);
    if (status == GC_OK)
        status = gc_run_guard_inode(run, &input.stat, role);
    gc_input_close(&input);
    return status;
}

static gc_status add_path(void *operands, const char *path, bool named)
{
    return gc_operands_add(operands, path, named);
}

static gc_status take_paths(struct gc_run *run, struct gc_signing *signing, struct gc_input *list)
{
    struct gc_operands operands;

    signing->output = gc_run_output_options(run);
    gc_status status = gc_operands_open(&operands, signing);
    if (status == GC_OK)
        status = gc_run_visit_paths(run, list, add_path, &operands);
    if (status == GC_OK) {
        gc_progress_start(&run->progress, run->options->progress, false);
        status = gc_operands_run(&operands);
        gc_progress_stop(&run->progress);
    }
    gc_operands_close(&operands);
    return status;
}

gc_status gc_run_signing(struct gc_run *run, struct gc_signing *signing, const char *verb)
{
    struct gc_input list = {0};

    gc_status status = gc_run_open_list(run, &list);
    if (status == GC_OK)
        status = take_paths(run, signing, &list);
    gc_input_close(&list);
    if (status != GC_OK)
        return status;

    uint64_t done = signing->done;
    if (run->options->verbose) {
        gc_note("paths        : %" PRIu64 " %s", done, verb);
        gc_run_report(run, NULL, run->progress.meter.done, signing->bytes_written);
    }
    if (done == 0)
        return gc_fail(GC_ERR_SYSTEM, "nothing was %s%s", verb,
                       signing->failures > 0 ? ""
                                             : ": no path is left after -exclude and -files-from");
    if (signing->failures > 0)
        return gc_fail(GC_ERR_SYSTEM, "not every path was %s, only %" PRIu64, verb, done);
    return GC_OK;
}
