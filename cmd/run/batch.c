/* -outdir: the steps for one file, run for many at once. */
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>

#include "cmd/run/signals.h"
#include "cmd/run/steps.h"
#include "cmd/ui/message.h"
#include "io/tree/list.h"
#include "io/tree/tree.h"

enum {
    MAX_ADVISED = 3,   /* advice may take seconds of key derivation, and is soon all alike */
    MAX_HOPELESS = 10, /* a disk that is too full for one file may have room for the next */
    SPARE_DESCRIPTORS = 12,
    DESCRIPTORS_PER_FILE = 5,
};

struct batch {
    struct gc_session *session;
    struct gc_tree tree;
    _Atomic uint64_t written, existing, failed, badly_padded, advised, bytes_written;
    uint64_t skipped, at_once;
    atomic_uint hopeless; /* failures since the last success that were no fault of the file */
    atomic_bool stopped;
};

/* One file */

/* How many other workers the rest of the tree can keep busy for as long as this file takes. */
static size_t count_neighbours(const struct batch *batch, uint64_t size)
{
    return gc_min(batch->at_once, gc_max(batch->tree.size / gc_max(size, 1), 1)) - 1;
}

static gc_status convert(struct batch *batch, struct gc_tree_file *place, struct gc_file *file)
{
    struct gc_session *session = batch->session;
    struct gc_output_options options = {.hooks = &gc_signal_hooks,
                                        .sync = session->options->sync,
                                        .guarded = session->guarded,
                                        .guarded_count = session->guarded_count,
                                        .exclusive = place->is_free,
                                        .like = &file->input.stat};

    gc_status status = gc_file_prepare(session, file);
    file->transfer.neighbours = count_neighbours(batch, place->entry.size);
    file->transfer.is_expected = true;
    if (status == GC_OK)
        status = gc_tree_open_output(&batch->tree, place, &file->output, &options);

    /* The transfer adds the exact size to the total, where it can know it. */
    if (status != GC_OK || gc_input_is_seekable(&file->input))
        session->progress.meter.total -= place->entry.size;
    if (status == GC_OK)
        status = gc_file_write(session, file);
    if (status == GC_OK)
        status = gc_file_commit(session, file);
    if (status != GC_OK)
        return batch->advised++ < MAX_ADVISED ? gc_file_advise(session, file, status) : status;

    batch->written++;
    batch->bytes_written += file->output.position;
    batch->hopeless = 0;
    return GC_OK;
}

static gc_status take_file(struct batch *batch, struct gc_tree_file *place)
{
    struct gc_file file = {0};
    bool done;

    gc_status status = gc_tree_admit(&batch->tree, place, &done);
    if (status == GC_OK && !done && (status = gc_tree_open_input(place, &file.input)) == GC_OK)
        return gc_file_release(&file, convert(batch, place, &file));
    if (place->doubt)
        gc_warn("keeping %s, though %s; delete it to have it redone", place->shown, place->doubt);
    batch->existing += done;
    batch->session->progress.meter.total -= place->entry.size;
    return status;
}

/* Failures */

static void report_failure(void *context)
{
    struct batch *batch = context;

    batch->failed++;
    gc_report_failure();
}

static void report_skipped(void *context, const char *path, const char *reason)
{
    struct batch *batch = context;

    batch->skipped++;
    gc_warn("skipping %s: %s", path, reason);
}

static bool is_hopeless(gc_status status)
{
    return status == GC_ERR_NO_SPACE || status == GC_ERR_DEVICE || status == GC_ERR_UNAVAILABLE;
}

static bool lacks_password(struct gc_session *session)
{
    pthread_mutex_lock(&session->lock);
    bool lacks = session->password_outcome.status != GC_OK;
    pthread_mutex_unlock(&session->lock);
    return lacks;
}

static void handle_failure(struct batch *batch, const struct gc_tree_file *place, gc_status status)
{
    if ((is_hopeless(status) && ++batch->hopeless >= MAX_HOPELESS) ||
        lacks_password(batch->session))
        batch->stopped = true;
    batch->badly_padded += status == GC_ERR_PADDING;
    if (!strstr(gc_failure(), place->entry.path) && !strstr(gc_failure(), place->shown))
        gc_explain("%s: %s", place->entry.path, gc_failure());
    report_failure(batch);
}

/* The run */

/* A worker that finds no file left is free to take chunks of those that others still have. */
static gc_status take_files(void *context, uint64_t worker)
{
    struct batch *batch = context;
    struct gc_tree_file place;
    gc_status status = GC_OK;
    bool found;

    (void)worker;
    gc_tree_file_init(&place, &batch->tree);
    while (!batch->stopped && (status = gc_tree_next(&batch->tree, &place, &found)) == GC_OK &&
           found) {
        gc_status outcome = take_file(batch, &place);
        if (outcome != GC_OK)
            handle_failure(batch, &place, outcome);
    }
    gc_tree_file_release(&place);
    return status;
}

static uint64_t files_at_once(const struct batch *batch, const struct gc_workers *workers)
{
    uint64_t count = gc_min(gc_workers_count(workers), batch->tree.files.count);
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return count;
    uint64_t usable = limit.rlim_cur - gc_min(limit.rlim_cur, SPARE_DESCRIPTORS);
    return gc_min(count, gc_max(usable / DESCRIPTORS_PER_FILE, 1));
}

/* No one file may repay waking a GPU, where all of them would. */
static void expect_file(void *context, uint64_t size)
{
    const struct batch *batch = context;

    gc_engine_expect(batch->session->engine, size);
}

static gc_status add_path(void *tree, const char *path)
{
    return gc_tree_add(tree, path);
}

static gc_status add_paths(struct batch *batch, struct gc_input *list)
{
    const struct gc_session *session = batch->session;
    char separator = session->options->batch.null_list ? '\0' : '\n';
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < session->paths.count; i++)
        status = gc_tree_add(&batch->tree, session->paths.words[i]);
    if (status != GC_OK || !list->source)
        return status;
    return gc_list_read(list->source, separator, add_path, &batch->tree);
}

static gc_status write_tree(struct batch *batch)
{
    struct gc_session *session = batch->session;
    struct gc_workers *workers = gc_engine_workers(session->engine);
    struct gc_meter *meter = &session->progress.meter;

    gc_status status = gc_tree_begin(&batch->tree);
    if (status != GC_OK)
        return status;
    if (session->batch_note && batch->tree.files.count > 1)
        gc_warn("%s", session->batch_note);

    meter->total = batch->tree.size;
    gc_progress_start(&session->progress, session->options->progress, false);
    batch->at_once = files_at_once(batch, workers);
    status = gc_workers_spread(workers, batch->at_once, take_files, batch);
    if (!batch->stopped)
        meter->total = meter->done; /* the size of an encoded file was only a guess */
    gc_progress_stop(&session->progress);
    return status == GC_OK ? gc_tree_finish(&batch->tree, session->options->sync) : status;
}

static gc_status sum_up(const struct batch *batch)
{
    struct gc_session *session = batch->session;
    uint64_t written = batch->written, existing = batch->existing, failed = batch->failed;
    uint64_t untried = batch->tree.files.count - batch->tree.files.next;
    char files[160];

    snprintf(files, sizeof files, "%" PRIu64 " written, %" PRIu64 " skipped, %" PRIu64 " failed",
             written, existing + batch->skipped, failed);
    if (session->options->verbose) {
        gc_note("files        : %s", files);
        gc_session_report(session, NULL, session->progress.meter.done, batch->bytes_written);
    }
    if (written > 0 && batch->badly_padded > written)
        gc_hint("one file in 256 passes with a wrong password or flags, so those written may be "
                "garbage: delete them before any run with -skip-existing");
    if (untried > 0) {
        gc_hint("once that is put right, -skip-existing resumes the run");
        return gc_fail(GC_ERR_SYSTEM, "stopped early: %s, %" PRIu64 " not tried", files, untried);
    }
    return failed > 0 ? gc_fail(GC_ERR_SYSTEM, "not every file was done: %s", files) : GC_OK;
}

static gc_status run_with_list(struct gc_session *session, struct gc_input *list)
{
    const struct gc_batch_options *options = &session->options->batch;
    struct batch batch = {.session = session};
    struct gc_tree_options tree_options = {
        .directory = options->directory,
        .suffix = {options->suffix ? options->suffix : session->suffix,
                   .remove = session->direction == GC_DECRYPT},
        .skip_existing = options->skip_existing,
        .hooks = &gc_signal_hooks,
        .pending = expect_file,
        .failed = report_failure,
        .skipped = report_skipped,
        .context = &batch,
    };

    gc_status status = gc_tree_open(&batch.tree, &tree_options);
    if (status == GC_OK)
        status = add_paths(&batch, list);
    if (status == GC_OK)
        status = write_tree(&batch);
    if (status == GC_OK)
        status = sum_up(&batch);
    gc_tree_close(&batch.tree);
    return status;
}

gc_status gc_session_run_batch(struct gc_session *session)
{
    const char *path = session->options->batch.list;
    struct gc_input list = {0};

    gc_status status = gc_session_begin(session);
    if (status == GC_OK && path)
        status = gc_input_open(&list, path);
    if (status == GC_OK && path)
        status = gc_session_guard(session, path, "the list of files");
    if (status == GC_OK)
        status = run_with_list(session, &list);
    gc_input_close(&list);
    return status;
}
