#include "cmd/run/tree.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/run/paths.h"
#include "cmd/ui/message.h"
#include "io/convert/tree.h"

enum { MAX_ADVISED = 3 }; /* advice may take seconds of key derivation, and is soon all alike */

struct tree_run {
    struct gc_run *run;
    struct gc_tree *tree;
    _Atomic uint64_t advised;
};

static const struct {
    const char *reason, *one, *many, *remedy;
} skips[GC_SKIPS] = {
    [GC_SKIP_LINK] = {"it is a symbolic link", "symbolic link", "symbolic links",
                      " (give -follow to follow links)"},
    [GC_SKIP_SPECIAL] = {"it is a special file", "special file", "special files", ""},
    [GC_SKIP_SUFFIX] = {"it lacks the suffix", "file without the suffix",
                        "files without the suffix", " (-suffix sets it)"},
    [GC_SKIP_OUTPUT_DIRECTORY] = {"it is the output directory", "directory that is the output",
                                  "directories that are the output", " (-outdir)"},
};

/* Messages about one path */

static void report_skipped(void *context, const char *path, enum gc_skip reason)
{
    const struct tree_run *many = context;

    if (many->run->options->verbose)
        gc_note("skipping %s: %s", path, skips[reason].reason);
}

static void report_doubt(void *context, const char *output, const char *reason)
{
    (void)context;
    gc_warn("keeping %s, though %s; delete it to have it redone", output, reason);
}

static void report_failure(void *context)
{
    (void)context;
    gc_report_failure();
}

static void report_replaced(void *context, const char *path)
{
    const struct tree_run *many = context;

    many->run->replaced(many->run, path);
}

/* Stops the run if the password could not be read, since every other file would fail too. */
static bool explain(void *context, struct gc_conversion *conversion, gc_status status)
{
    struct tree_run *many = context;
    struct gc_run *run = many->run;

    if (run->advise && many->advised++ < MAX_ADVISED)
        run->advise(run->context, conversion, conversion->input.name, status);
    pthread_mutex_lock(&run->lock);
    bool go_on = run->password_outcome.status == GC_OK;
    pthread_mutex_unlock(&run->lock);
    return go_on;
}

/* Summaries */

static uint64_t count_skipped(const struct gc_tree_counts *counts)
{
    uint64_t total = 0;

    for (size_t i = 0; i < GC_SKIPS; i++)
        total += counts->skipped[i];
    return total;
}

/* A run that skips everything is most likely a mistake, and must not pass for a backup. */
static gc_status sum_up_skipped(const struct gc_run *run, const struct gc_tree_counts *counts)
{
    const char *listing = run->options->verbose ? "" : "; -v lists them";
    uint64_t total = count_skipped(counts);
    char text[128 * GC_SKIPS] = "";

    for (size_t i = 0, used = 0; i < GC_SKIPS; i++, used = strlen(text))
        if (counts->skipped[i] > 0)
            snprintf(text + used, sizeof text - used, "%s%" PRIu64 " %s%s", used ? ", " : "",
                     counts->skipped[i], counts->skipped[i] == 1 ? skips[i].one : skips[i].many,
                     skips[i].remedy);
    if (counts->found + counts->excluded == 0 && total > counts->skipped[GC_SKIP_OUTPUT_DIRECTORY])
        return gc_fail(GC_ERR_ARGUMENT, "no file to %s: skipped %s%s",
                       run->discard ? "check" : "write", text, listing);
    if (total > 0)
        gc_warn("skipped %s%s", text, listing);
    return GC_OK;
}

static gc_status sum_up(struct gc_run *run, const struct gc_tree_counts *counts)
{
    uint64_t untried = counts->found - counts->tried;
    char files[160];

    snprintf(files, sizeof files, "%" PRIu64 " %s, %" PRIu64 " skipped, %" PRIu64 " failed",
             counts->converted, run->discard ? "verified" : "written",
             counts->kept + count_skipped(counts), counts->failed);
    if (run->options->verbose) {
        gc_note("files        : %s", files);
        gc_run_report(run, NULL, run->progress.meter.done, counts->bytes_written);
    }
    if (counts->converted > 0 && counts->badly_padded > counts->converted)
        gc_hint("one file in 256 passes with a wrong password or flags, so those written may be "
                "garbage: delete them before any run with -skip-existing");
    if (untried > 0 && run->options->tree.directory)
        gc_hint("once that is put right, -skip-existing resumes the run");
    if (untried > 0)
        return gc_fail(GC_ERR_SYSTEM, "stopped early: %s, %" PRIu64 " not tried", files, untried);
    if (counts->failed == 0)
        return GC_OK;
    return gc_fail(GC_ERR_SYSTEM, "not every file was %s: %s", run->discard ? "verified" : "done",
                   files);
}

/* The run */

static gc_status add_path(void *tree, const char *path, bool named)
{
    return gc_tree_add(tree, path, named);
}

static gc_status convert_all(const struct tree_run *many)
{
    struct gc_run *run = many->run;
    const struct gc_tree_counts *counts = gc_tree_counts(many->tree);

    gc_status status = sum_up_skipped(run, counts);
    if (status != GC_OK)
        return status;
    if (run->tree_note && counts->found > 1)
        gc_warn("%s", run->tree_note);
    gc_progress_start(&run->progress, run->options->progress, false);
    status = gc_tree_convert(many->tree);
    gc_progress_stop(&run->progress);
    return status == GC_OK ? sum_up(run, counts) : status;
}

static gc_status run_with_list(struct gc_run *run, const struct gc_request *request,
                               struct gc_input *list)
{
    const struct gc_outdir_options *flags = &run->options->tree;
    struct tree_run many = {.run = run};
    struct gc_tree_options options = {
        .directory = flags->directory,
        .suffix = flags->suffix,
        .existing = flags->skip_existing ? GC_EXISTING_KEEP : GC_EXISTING_REPLACE,
        .rules = gc_run_walk_rules(run),
        .output = gc_run_output_options(run),
        .reports = {report_skipped, report_doubt, explain, report_failure, report_replaced, &many},
    };

    if (flags->update && request->direction == GC_DECRYPT)
        return gc_fail(GC_ERR_ARGUMENT, "-update does not go with decrypting, where it would "
                                        "replace files that have been edited since");
    if (flags->update)
        options.existing = GC_EXISTING_UPDATE;
    gc_status status = gc_tree_open(&many.tree, &options, request);
    if (status == GC_OK)
        status = gc_run_visit_paths(run, list, add_path, many.tree);
    if (status == GC_OK)
        status = gc_tree_end_paths(many.tree);
    if (status == GC_OK)
        status = convert_all(&many);
    gc_tree_close(many.tree);
    return status;
}

gc_status gc_run_tree(struct gc_run *run, const struct gc_request *request)
{
    struct gc_input list = {0};

    gc_status status = gc_run_open_list(run, &list);
    if (status == GC_OK)
        status = run_with_list(run, request, &list);
    gc_input_close(&list);
    return status;
}
