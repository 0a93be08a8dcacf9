/* Converts the files that a tree has found, on all threads. */
#include <string.h>

#include "io/convert/feed.h"
#include "io/convert/small_files.h"
#include "io/convert/tree_state.h"
#include "io/tree/target.h"

enum {
    MAX_HOPELESS = 10,        /* a disk that is too full for one file may have room for the next */
    DESCRIPTORS_PER_FILE = 8, /* two of them for reading headers ahead */
};

/* One thread's state. It has counts of its own, so that a file writes to little shared memory. */
struct worker {
    struct gc_conversion conversion;
    struct gc_tree *tree;
    struct gc_entry entry;
    uint64_t position;
    struct gc_prepared prepared;
    bool size_is_guessed; /* the transfer cannot add the input's size to the meter's total */
    struct gc_entry_opener opener;
    struct gc_target target;
    struct gc_tree_counts counts;

    /* With a named GPU, a small file comes by twice: to be deferred, and then with its result. */
    struct gc_small_files *small_files;
    bool may_defer, deferred;
    struct gc_small_file *resumed;
};

static gc_status open_output(struct gc_conversion *conversion)
{
    struct worker *worker = (struct worker *)conversion;
    const struct gc_tree *tree = worker->tree;
    struct gc_output_options options = tree->options.output;

    /* The other workers that the rest of the tree can keep busy for as long as this file takes. */
    uint64_t like_it = gc_max(tree->files.total_size / gc_max(worker->entry.size, 1), 1);
    conversion->transfer.neighbours = gc_min(tree->threads, like_it) - 1;
    conversion->transfer.is_expected = true;
    worker->size_is_guessed = !gc_input_is_seekable(&conversion->input);

    options.like = &conversion->input.stat;
    if (tree->mirror)
        return gc_target_open(&worker->target, &conversion->output, options);
    options.plain_path = options.rewrite = true;
    return tree->request->next_params
               ? gc_output_open(&conversion->output, worker->entry.path, &options)
               : GC_OK;
}

/* FUSE and NFS move an open file aside before a rename over it, and lose it if that then fails. */
static gc_status close_replaced_input(struct gc_conversion *conversion)
{
    if (conversion->next_key)
        gc_input_close(&conversion->input);
    return GC_OK;
}

static gc_status begin(struct worker *worker)
{
    struct gc_conversion *conversion = &worker->conversion;

    conversion->header.prepared = worker->prepared;
    worker->prepared.writing = NULL; /* a second attempt must not use its key again */
    gc_status status = gc_convert_begin(conversion, worker->tree->request);
    worker->deferred =
        status == GC_OK && worker->may_defer &&
        gc_small_files_add(worker->small_files, conversion, &worker->entry, worker->position);
    return status;
}

/* Sets *taken, and explains nothing, if the output's name was taken meanwhile. */
static gc_status convert(struct worker *worker, bool *taken)
{
    struct gc_tree *tree = worker->tree;
    const struct gc_tree_reports *reports = &tree->options.reports;
    struct gc_conversion *conversion = &worker->conversion;
    struct gc_small_file *resumed = worker->resumed;
    struct gc_outcome outcome;

    *conversion =
        (struct gc_conversion){.open_output = open_output, .approve = close_replaced_input};
    worker->resumed = NULL;
    gc_status status =
        resumed ? GC_OK : gc_entry_open(&worker->opener, &worker->entry, &conversion->input);
    if (status != GC_OK)
        return status;

    gc_take_errno();
    if (resumed)
        gc_small_file_resume(resumed, conversion);
    else
        status = begin(worker);
    if (worker->deferred)
        return gc_conversion_release(conversion, GC_OK);
    if (status == GC_OK)
        status = gc_convert_finish(conversion, tree->request);
    if (status == GC_OK) {
        if (resumed)
            tree->request->transfer.meter->done += resumed->payload_size;
        worker->counts.converted++;
        worker->counts.bytes_written += conversion->output.position;
        if (tree->hopeless > 0)
            tree->hopeless = 0;
        if (tree->request->next_params)
            reports->replaced(reports->context, worker->entry.path);
        return gc_conversion_release(conversion, status);
    }
    gc_outcome_save(&outcome, status);
    *taken = tree->mirror && gc_target_was_taken(&worker->target, outcome.error);
    if (!*taken && !resumed && !reports->explain(reports->context, conversion, status))
        tree->stopped = true;
    return gc_conversion_release(conversion, gc_outcome_restore(&outcome));
}

static gc_status attempt(struct worker *worker, bool again, bool *taken)
{
    const struct gc_tree_reports *reports = &worker->tree->options.reports;
    struct gc_target *target = &worker->target;
    bool done = false;
    gc_status status = GC_OK;

    if (worker->tree->mirror)
        status = gc_target_admit(target, &worker->entry, worker->position, again, &done);
    if (status != GC_OK || !done)
        return status == GC_OK ? convert(worker, taken) : status;
    if (target->doubt)
        reports->doubted(reports->context, target->shown, target->doubt);
    worker->counts.kept++;
    return GC_OK;
}

static void report_file(struct worker *worker, gc_status status)
{
    struct gc_tree *tree = worker->tree;
    const char *path = worker->entry.path;

    if ((status == GC_ERR_NO_SPACE || status == GC_ERR_DEVICE || status == GC_ERR_UNAVAILABLE) &&
        ++tree->hopeless >= MAX_HOPELESS)
        tree->stopped = true;
    worker->counts.failed++;
    worker->counts.badly_padded += status == GC_ERR_PADDING;
    if (!strstr(gc_failure(), path) &&
        !(tree->mirror && strstr(gc_failure(), worker->target.shown)))
        gc_explain("%s: %s", path, gc_failure());
    tree->options.reports.failed(tree->options.reports.context);
}

static void take_file(struct worker *worker)
{
    bool taken = false;

    worker->size_is_guessed = worker->deferred = false;
    gc_status status = attempt(worker, false, &taken);
    if (taken)
        status = attempt(worker, true, &taken);
    if (worker->deferred)
        return;
    worker->counts.tried++;
    if (status != GC_OK)
        report_file(worker, status);
    if (!worker->size_is_guessed)
        worker->tree->request->transfer.meter->total -= worker->entry.size;
}

/* A file that the batch rejected is converted again on its own, which tells what is wrong with it.
 */
static void finish_small_files(struct worker *worker)
{
    struct gc_small_file *each;
    struct gc_outcome outcome;
    size_t count;

    gc_outcome_save(&outcome, gc_small_files_run(worker->small_files, &each, &count));
    worker->may_defer = false;
    worker->prepared = (struct gc_prepared){0};
    for (size_t i = 0; i < count && !worker->tree->stopped; i++) {
        worker->entry = each[i].entry;
        worker->position = each[i].position;
        worker->resumed = each[i].result.data ? &each[i] : NULL;
        if (outcome.status == GC_OK) {
            take_file(worker);
        } else {
            worker->counts.tried++;
            report_file(worker, gc_outcome_restore(&outcome));
        }
    }
    gc_small_files_clear(worker->small_files);
    worker->resumed = NULL;
    worker->may_defer = true;
}

static void add_counts(struct gc_tree *tree, const struct gc_tree_counts *counts)
{
    pthread_mutex_lock(&tree->lock);
    tree->counts.tried += counts->tried;
    tree->counts.converted += counts->converted;
    tree->counts.kept += counts->kept;
    tree->counts.bytes_written += counts->bytes_written;
    tree->counts.failed += counts->failed;
    tree->counts.badly_padded += counts->badly_padded;
    pthread_mutex_unlock(&tree->lock);
}

static void work(void *context, struct gc_feed *feed)
{
    struct gc_tree *tree = context;
    struct worker worker = {.tree = tree, .small_files = gc_small_files_create(tree->request)};

    worker.may_defer = worker.small_files != NULL;
    if (tree->mirror)
        gc_target_init(&worker.target, tree->mirror);
    while (gc_feed_next(feed, &worker.entry, &worker.position, &worker.prepared)) {
        take_file(&worker);
        if (worker.deferred && gc_small_files_are_full(worker.small_files))
            finish_small_files(&worker);
    }
    if (worker.small_files)
        finish_small_files(&worker);
    gc_small_files_destroy(worker.small_files);
    gc_target_release(&worker.target);
    gc_entry_opener_release(&worker.opener);
    add_counts(tree, &worker.counts);
}

gc_status gc_tree_convert(struct gc_tree *tree)
{
    struct gc_workers *workers = gc_engine_workers(tree->request->transfer.engine);
    struct gc_meter *meter = tree->request->transfer.meter;

    tree->threads = gc_min(gc_min(gc_workers_count(workers), gc_max(tree->files.count, 1)),
                           gc_descriptor_budget(DESCRIPTORS_PER_FILE));
    gc_status status = tree->mirror ? gc_mirror_begin(tree->mirror) : GC_OK;
    if (status == GC_OK)
        status = gc_feed_run(&(struct gc_feed_options){tree->request, &tree->files, tree->threads,
                                                       &tree->stopped, work, tree});
    if (!tree->stopped)
        meter->total = meter->done; /* the size of an encoded file was only a guess */
    if (status == GC_OK && tree->mirror)
        status = gc_mirror_finish(tree->mirror, tree->options.output.sync);
    return status;
}
