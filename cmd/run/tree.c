#include "cmd/run/tree.h"

#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>

#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "io/tree/list.h"
#include "io/tree/tree.h"

enum {
    MAX_ADVISED = 3,   /* advice may take seconds of key derivation, and is soon all alike */
    MAX_HOPELESS = 10, /* a disk that is too full for one file may have room for the next */
    SPARE_DESCRIPTORS = 12,
    DESCRIPTORS_PER_FILE = 5,
};

struct tree_run {
    struct gc_run *run;
    const struct gc_request *request;
    struct gc_tree tree;
    _Atomic uint64_t written, existing, failed, badly_padded, advised, bytes_written;
    uint64_t skipped, at_once;
    atomic_uint hopeless; /* failures since the last success that were no fault of the file */
    atomic_bool stopped;
};

/* One file */

/* How many other workers the rest of the tree can keep busy for as long as this file takes. */
static size_t count_neighbours(const struct tree_run *many, uint64_t size)
{
    return gc_min(many->at_once, gc_max(many->tree.size / gc_max(size, 1), 1)) - 1;
}

struct file {
    struct gc_conversion conversion;
    struct tree_run *many;
    struct gc_tree_file *place;
};

static gc_status open_output(struct gc_conversion *conversion)
{
    const struct file *file = (struct file *)conversion;
    struct gc_output_options options = gc_run_output_options(file->many->run);

    options.exclusive = file->place->is_free;
    options.like = &conversion->input.stat;
    conversion->transfer.neighbours = count_neighbours(file->many, file->place->entry.size);
    conversion->transfer.is_expected = true;
    return gc_tree_open_output(&file->many->tree, file->place, &conversion->output, &options);
}

static gc_status convert(struct file *file)
{
    struct tree_run *many = file->many;
    struct gc_conversion *conversion = &file->conversion;
    gc_status status = gc_convert(conversion, many->request);

    /* The transfer has added the exact size to the total, where it could know it. */
    if (!conversion->output.sink || gc_input_is_seekable(&conversion->input))
        many->run->progress.meter.total -= file->place->entry.size;
    if (status != GC_OK)
        return many->advised++ < MAX_ADVISED
                   ? gc_run_advise(many->run, conversion, conversion->input.name, status)
                   : status;

    many->written++;
    many->bytes_written += conversion->output.position;
    many->hopeless = 0;
    return GC_OK;
}

static gc_status take_file(struct tree_run *many, struct gc_tree_file *place)
{
    struct file file = {{.open_output = open_output}, many, place};
    bool done;

    gc_status status = gc_tree_admit(&many->tree, place, &done);
    if (status == GC_OK && !done &&
        (status = gc_tree_open_input(place, &file.conversion.input)) == GC_OK)
        return gc_conversion_release(&file.conversion, convert(&file));
    if (place->doubt)
        gc_warn("keeping %s, though %s; delete it to have it redone", place->shown, place->doubt);
    many->existing += done;
    many->run->progress.meter.total -= place->entry.size;
    return status;
}

/* Failures */

static void report_failure(void *context)
{
    struct tree_run *many = context;

    many->failed++;
    gc_report_failure();
}

static void report_skipped(void *context, const char *path, const char *reason)
{
    struct tree_run *many = context;

    many->skipped++;
    gc_warn("skipping %s: %s", path, reason);
}

static bool is_hopeless(gc_status status)
{
    return status == GC_ERR_NO_SPACE || status == GC_ERR_DEVICE || status == GC_ERR_UNAVAILABLE;
}

static bool lacks_password(struct gc_run *run)
{
    pthread_mutex_lock(&run->lock);
    bool lacks = run->password_outcome.status != GC_OK;
    pthread_mutex_unlock(&run->lock);
    return lacks;
}

static void handle_failure(struct tree_run *many, const struct gc_tree_file *place,
                           gc_status status)
{
    if ((is_hopeless(status) && ++many->hopeless >= MAX_HOPELESS) || lacks_password(many->run))
        many->stopped = true;
    many->badly_padded += status == GC_ERR_PADDING;
    if (!strstr(gc_failure(), place->entry.path) && !strstr(gc_failure(), place->shown))
        gc_explain("%s: %s", place->entry.path, gc_failure());
    report_failure(many);
}

/* The run */

/* A worker that finds no file left is free to take chunks of those that others still have. */
static gc_status take_files(void *context, uint64_t worker)
{
    struct tree_run *many = context;
    struct gc_tree_file place;
    gc_status status = GC_OK;
    bool found;

    (void)worker;
    gc_tree_file_init(&place, &many->tree);
    while (!many->stopped && (status = gc_tree_next(&many->tree, &place, &found)) == GC_OK &&
           found) {
        gc_status outcome = take_file(many, &place);
        if (outcome != GC_OK)
            handle_failure(many, &place, outcome);
    }
    gc_tree_file_release(&place);
    return status;
}

static uint64_t files_at_once(const struct tree_run *many, const struct gc_workers *workers)
{
    uint64_t count = gc_min(gc_workers_count(workers), many->tree.files.count);
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return count;
    uint64_t usable = limit.rlim_cur - gc_min(limit.rlim_cur, SPARE_DESCRIPTORS);
    return gc_min(count, gc_max(usable / DESCRIPTORS_PER_FILE, 1));
}

/* No one file may repay waking a GPU, where all of them would. */
static void expect_file(void *context, uint64_t size)
{
    const struct tree_run *many = context;

    gc_engine_expect(many->run->engine, size);
}

static gc_status add_path(void *tree, const char *path)
{
    return gc_tree_add(tree, path);
}

static gc_status add_paths(struct tree_run *many, struct gc_input *list)
{
    const struct gc_run *run = many->run;
    char separator = run->options->tree.null_list ? '\0' : '\n';
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < run->paths.count; i++)
        status = gc_tree_add(&many->tree, run->paths.words[i]);
    if (status != GC_OK || !list->source)
        return status;
    return gc_list_read(list->source, separator, add_path, &many->tree);
}

static gc_status write_tree(struct tree_run *many)
{
    struct gc_run *run = many->run;
    struct gc_workers *workers = gc_engine_workers(run->engine);
    struct gc_meter *meter = &run->progress.meter;

    gc_status status = gc_tree_begin(&many->tree);
    if (status != GC_OK)
        return status;
    if (run->tree_note && many->tree.files.count > 1)
        gc_warn("%s", run->tree_note);

    meter->total = many->tree.size;
    gc_progress_start(&run->progress, run->options->progress, false);
    many->at_once = files_at_once(many, workers);
    status = gc_workers_spread(workers, many->at_once, take_files, many);
    if (!many->stopped)
        meter->total = meter->done; /* the size of an encoded file was only a guess */
    gc_progress_stop(&run->progress);
    return status == GC_OK ? gc_tree_finish(&many->tree, run->options->sync) : status;
}

static gc_status sum_up(const struct tree_run *many)
{
    struct gc_run *run = many->run;
    uint64_t written = many->written, existing = many->existing, failed = many->failed;
    uint64_t untried = many->tree.files.count - many->tree.files.next;
    char files[160];

    snprintf(files, sizeof files, "%" PRIu64 " written, %" PRIu64 " skipped, %" PRIu64 " failed",
             written, existing + many->skipped, failed);
    if (run->options->verbose) {
        gc_note("files        : %s", files);
        gc_run_report(run, NULL, run->progress.meter.done, many->bytes_written);
    }
    if (written > 0 && many->badly_padded > written)
        gc_hint("one file in 256 passes with a wrong password or flags, so those written may be "
                "garbage: delete them before any run with -skip-existing");
    if (untried > 0) {
        gc_hint("once that is put right, -skip-existing resumes the run");
        return gc_fail(GC_ERR_SYSTEM, "stopped early: %s, %" PRIu64 " not tried", files, untried);
    }
    return failed > 0 ? gc_fail(GC_ERR_SYSTEM, "not every file was done: %s", files) : GC_OK;
}

static gc_status run_with_list(struct gc_run *run, const struct gc_request *request,
                               struct gc_input *list)
{
    const struct gc_outdir_options *options = &run->options->tree;
    struct tree_run many = {.run = run, .request = request};
    struct gc_tree_options tree_options = {
        .directory = options->directory,
        .suffix = {options->suffix ? options->suffix : request->format->suffix,
                   .remove = request->direction == GC_DECRYPT},
        .skip_existing = options->skip_existing,
        .hooks = &gc_signal_hooks,
        .pending = expect_file,
        .failed = report_failure,
        .skipped = report_skipped,
        .context = &many,
    };

    gc_status status = gc_tree_open(&many.tree, &tree_options);
    if (status == GC_OK)
        status = add_paths(&many, list);
    if (status == GC_OK)
        status = write_tree(&many);
    if (status == GC_OK)
        status = sum_up(&many);
    gc_tree_close(&many.tree);
    return status;
}

gc_status gc_run_tree(struct gc_run *run, const struct gc_request *request)
{
    const char *path = run->options->tree.list;
    struct gc_input list = {0};

    gc_status status = path ? gc_input_open(&list, path) : GC_OK;
    if (status == GC_OK && path)
        status = gc_run_guard(run, path, "the list of files");
    if (status == GC_OK)
        status = run_with_list(run, request, &list);
    gc_input_close(&list);
    return status;
}
