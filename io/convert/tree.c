#include "io/convert/tree.h"

#include <stdlib.h>
#include <string.h>

#include "io/convert/feed.h"
#include "io/convert/small_files.h"
#include "io/tree/target.h"

enum {
    MAX_HOPELESS = 10,        /* a disk that is too full for one file may have room for the next */
    DESCRIPTORS_PER_FILE = 8, /* two of them for reading headers ahead */
};

struct gc_tree {
    struct gc_tree_options options;
    const struct gc_request *request;
    struct gc_suffix suffix;
    char usual_suffix[16];
    struct gc_walk *walk;
    struct gc_spool files;
    struct gc_mirror *mirror; /* or NULL */
    struct gc_set seen;       /* the inodes of the files to replace in place */

    /* For updates, if set: a key and the size of a header, like those that each output gets. */
    struct gc_key *sample_key;
    size_t header_size;

    size_t threads;
    atomic_uint hopeless; /* failures since the last success that were no fault of the file */
    atomic_bool stopped;
    pthread_mutex_t lock; /* over the counts, while files are converted */
    struct gc_tree_counts counts;
};

/* Finding the files */

static void report_path(void *context)
{
    struct gc_tree *tree = context;

    tree->counts.failed++;
    tree->options.reports.failed(tree->options.reports.context);
}

static void report_skipped(struct gc_tree *tree, const char *path, enum gc_skip reason)
{
    tree->counts.skipped[reason]++;
    tree->options.reports.skipped(tree->options.reports.context, path, reason);
}

static gc_status skip(struct gc_tree *tree, const struct gc_walk_entry *found, enum gc_skip reason)
{
    report_skipped(tree, found->path, reason);
    return tree->mirror ? gc_mirror_protect(tree->mirror, found) : GC_OK;
}

/* A file that two paths lead to is replaced once. Each hard link is kept, to be refused by name. */
static gc_status add_unmirrored(struct gc_tree *tree, const struct gc_walk_entry *found,
                                bool *added)
{
    struct gc_entry entry;
    gc_status status = GC_OK;

    gc_entry_init(&entry, found);
    if (tree->request->next_params && found->stat.st_nlink == 1) {
        *added = !gc_set_has(&tree->seen, entry.id);
        status = gc_set_add(&tree->seen, entry.id);
    }
    return status == GC_OK && *added ? gc_spool_add(&tree->files, &entry) : status;
}

static gc_status visit(void *context, const struct gc_walk_entry *found)
{
    struct gc_tree *tree = context;
    mode_t mode = found->stat.st_mode;
    bool pending = true;

    if (S_ISDIR(mode))
        return GC_OK;
    if (!S_ISREG(mode))
        return skip(tree, found, S_ISLNK(mode) ? GC_SKIP_LINK : GC_SKIP_SPECIAL);
    if (!gc_suffix_fits(tree->suffix, found->path) && (tree->mirror || !found->is_root))
        return skip(tree, found, GC_SKIP_SUFFIX);
    gc_status status = tree->mirror ? gc_mirror_add_file(tree->mirror, found, &pending)
                                    : add_unmirrored(tree, found, &pending);

    /* All the files together may repay waking a GPU, though no one of them does. */
    if (pending)
        gc_engine_expect(tree->request->transfer.engine, (uint64_t)found->stat.st_size);
    return status;
}

static gc_status enter(void *context, const struct gc_walk_entry *found, bool *wanted)
{
    struct gc_tree *tree = context;
    enum gc_directory_verdict verdict;
    gc_status status = gc_mirror_add_directory(tree->mirror, found, &verdict);

    if (verdict == GC_DIRECTORY_IS_OUTPUT && !tree->mirror->writer.is_new)
        report_skipped(tree, found->path, GC_SKIP_OUTPUT_DIRECTORY);
    *wanted = verdict == GC_DIRECTORY_ADDED;
    return status;
}

static bool size_fits(void *context, uint64_t input_size, uint64_t output_size)
{
    const struct gc_tree *tree = context;
    const struct gc_key *key = tree->sample_key;

    if (!key || gc_key_cipher(key)->mode == GC_MODE_WRAP)
        return true;
    if (tree->request->transfer.pad && gc_cipher_pads(gc_key_cipher(key)))
        input_size = gc_round_up(input_size + 1, gc_key_framing(key)->in_unit);
    return output_size == tree->header_size + gc_key_output_size(key, input_size);
}

/* Behind a filter or zstd, an output's size is not derived. */
static gc_status sample_header(struct gc_tree *tree)
{
    const struct gc_request *request = tree->request;
    struct gc_header header = {0};

    if (tree->options.existing != GC_EXISTING_UPDATE || request->filters || request->compression)
        return GC_OK;
    gc_status status = request->format->write_header(&tree->sample_key, &header, request->params);
    tree->header_size = header.size;
    free(header.bytes);
    return status;
}

static gc_status open_mirror(struct gc_tree *tree)
{
    struct gc_mirror_options options = {.directory = tree->options.directory,
                                        .suffix = tree->suffix,
                                        .existing = tree->options.existing,
                                        .hooks = tree->options.output.hooks,
                                        .size_fits = size_fits,
                                        .failed = report_path,
                                        .context = tree};

    if (!(tree->mirror = malloc(sizeof *tree->mirror)))
        return gc_fail_memory();
    gc_status status = gc_mirror_open(tree->mirror, &options, &tree->files);
    tree->files.directory = tree->mirror->writer.fd;
    return status == GC_OK ? sample_header(tree) : status;
}

gc_status gc_tree_open(struct gc_tree **tree, const struct gc_tree_options *options,
                       const struct gc_request *request)
{
    struct gc_tree *made = *tree = malloc(sizeof *made);

    if (!made)
        return gc_fail_memory();
    *made = (struct gc_tree){
        .options = *options,
        .request = request,
        .suffix = {options->suffix ? options->suffix : made->usual_suffix,
                   .remove = request->direction == GC_DECRYPT},
        .files = {.directory = -1, .hooks = options->output.hooks},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    snprintf(made->usual_suffix, sizeof made->usual_suffix, "%s%s",
             request->compression ? GC_COMPRESSED_SUFFIX : "", request->format->suffix);
    struct gc_walk_visitor visitor = {visit, options->directory ? enter : NULL, report_path, made};
    gc_status status = gc_walk_create(&made->walk, &options->rules, &visitor,
                                      gc_engine_workers(request->transfer.engine));
    return status == GC_OK && options->directory ? open_mirror(made) : status;
}

void gc_tree_close(struct gc_tree *tree)
{
    if (!tree)
        return;
    gc_walk_destroy(tree->walk);
    gc_spool_close(&tree->files);
    gc_set_clear(&tree->seen);
    if (tree->mirror)
        gc_mirror_close(tree->mirror);
    free(tree->mirror);
    gc_key_destroy(tree->sample_key);
    free(tree);
}

gc_status gc_tree_add(struct gc_tree *tree, const char *path, bool named)
{
    return gc_walk_path(tree->walk, path, named);
}

gc_status gc_tree_end_paths(struct gc_tree *tree)
{
    gc_status status = gc_walk_finish(tree->walk);

    tree->counts.found = tree->files.count;
    tree->counts.excluded = gc_walk_excluded_count(tree->walk);
    tree->request->transfer.meter->total += tree->files.total_size;
    return status;
}

const struct gc_tree_counts *gc_tree_counts(const struct gc_tree *tree)
{
    return &tree->counts;
}

/* Converting them */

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
