#include "io/convert/key_window.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/clock.h"
#include "pinned/secret.h"

/*
 * A GPU's window is as large as it may be: 256 files for each of an H100's 132 units. The CPU's
 * starts small, and doubles until it takes a while, since no file of it is written before it ends.
 */
enum { MOST_FILES = 33792, FIRST_FILES_PER_THREAD = 16, MOST_BYTES = 64 << 20 };
static const double cpu_window_time = 1.5;

static struct gc_key_step step_of(const struct gc_format *format, const void *params,
                                  enum gc_direction direction)
{
    size_t size = params && format->key_work ? format->key_work->size(params, direction) : 0;
    return (struct gc_key_step){params, gc_round_up(size, sizeof(uint64_t))};
}

static gc_status count_files(struct gc_key_windows *windows)
{
    const struct gc_spool *files = windows->files;
    struct gc_group group;
    struct gc_entry entry;
    uint64_t position, count = 0;

    if (!(windows->before = calloc(files->group_count + 1, sizeof *windows->before)))
        return gc_fail_memory();
    for (size_t i = 0; i < files->group_count; i++) {
        gc_status status = gc_spool_read_group(files, i, &group);
        if (status != GC_OK)
            return status;
        while (gc_group_next(&group, &entry, &position))
            count += !entry.is_kept;
        windows->before[i + 1] = count;
    }
    return GC_OK;
}

gc_status gc_key_windows_open(struct gc_key_windows *windows, const struct gc_request *request,
                              const struct gc_spool *files, size_t readers)
{
    bool reads = request->direction == GC_DECRYPT;
    size_t threads = gc_workers_count(gc_engine_workers(request->transfer.engine));

    *windows = (struct gc_key_windows){
        .request = request,
        .files = files,
        .readers = readers,
        .reading = step_of(request->format, reads ? request->params : NULL, GC_DECRYPT),
        .writing =
            step_of(request->format, reads ? request->next_params : request->params, GC_ENCRYPT),
        .cpu_count = FIRST_FILES_PER_THREAD * threads,
    };
    if (windows->reading.size + windows->writing.size == 0)
        return GC_OK;

    /* With a thread for each file, a batch would be no faster. */
    gc_status status = count_files(windows);
    if (status == GC_OK && windows->before[files->group_count] > threads)
        windows->stride = windows->reading.size + windows->writing.size;
    return status;
}

static struct gc_workers *workers_of(const struct gc_key_windows *windows)
{
    return gc_engine_workers(windows->request->transfer.engine);
}

void gc_key_windows_close(struct gc_key_windows *windows)
{
    if (windows->ahead.pending) {
        gc_workers_wait(workers_of(windows), &windows->ahead.task);
        gc_key_window_release(&windows->ahead.window);
    }
    free(windows->before);
}

static uint8_t *preparations_of(const struct gc_key_windows *windows,
                                const struct gc_key_window *window, size_t group)
{
    return window->preparations +
           (windows->before[group] - windows->before[window->first]) * windows->stride;
}

void gc_key_window_copy(const struct gc_key_windows *windows, const struct gc_key_window *window,
                        size_t group, uint8_t *to)
{
    if (windows->stride > 0)
        memcpy(to, preparations_of(windows, window, group),
               (windows->before[group + 1] - windows->before[group]) * windows->stride);
}

struct gc_prepared gc_key_windows_take(const struct gc_key_windows *windows,
                                       const struct gc_entry *entry, uint8_t **next)
{
    uint8_t *own = *next;

    if (windows->stride == 0 || entry->is_kept)
        return (struct gc_prepared){0};
    *next += windows->stride;
    return (struct gc_prepared){windows->reading.size ? own : NULL,
                                windows->writing.size ? own + windows->reading.size : NULL};
}

/* Reading headers */

struct scan {
    const struct gc_key_windows *windows;
    const struct gc_key_window *window;
    atomic_size_t next_group;
};

/* A file that cannot be read is left unprepared. Its conversion will fail too, and say why. */
static void scan_file(const struct gc_request *request, struct gc_entry_opener *opener,
                      const struct gc_entry *entry, void *preparation)
{
    struct gc_input input = {0};

    if (gc_entry_open(opener, entry, &input) == GC_OK &&
        gc_filters_push_decoders(&input.source, request->filters) == GC_OK)
        request->format->key_work->scan(preparation, &input.source, request->params);
    gc_input_close(&input);
}

static gc_status scan_group(const struct scan *scan, size_t index, struct gc_entry_opener *opener)
{
    const struct gc_key_windows *windows = scan->windows;
    uint8_t *preparation = preparations_of(windows, scan->window, index);
    struct gc_group group;
    struct gc_entry entry;
    uint64_t position;

    gc_status status = gc_spool_read_group(windows->files, index, &group);
    while (status == GC_OK && gc_group_next(&group, &entry, &position)) {
        if (entry.is_kept)
            continue;
        scan_file(windows->request, opener, &entry, preparation);
        preparation += windows->stride;
    }
    return status;
}

static gc_status scan_groups(void *context, uint64_t thread)
{
    struct scan *scan = context;
    struct gc_entry_opener opener = {0};
    gc_status status = GC_OK;

    (void)thread;
    for (size_t index; status == GC_OK && (index = scan->next_group++) < scan->window->end;)
        status = scan_group(scan, index, &opener);
    gc_entry_opener_release(&opener);
    return status;
}

/* Preparing a window */

static gc_status run_steps(const struct gc_key_windows *windows, struct gc_preparations many)
{
    const struct gc_key_work *work = windows->request->format->key_work;
    gc_status status = GC_OK;

    many.engine = windows->request->transfer.engine;
    many.stride = windows->stride;
    if (windows->reading.size > 0)
        status = work->run(&many, windows->reading.params, GC_DECRYPT);
    if (status != GC_OK || windows->writing.size == 0)
        return status;
    if (many.count > 0)
        many.first += windows->reading.size;
    return work->run(&many, windows->writing.params, GC_ENCRYPT);
}

/* Whole groups with at most `count` files to prepare, but at least one group. */
static size_t find_end(const struct gc_key_windows *windows, size_t first, size_t count)
{
    uint64_t most =
        windows->before[first] + gc_min(gc_min(count, MOST_FILES), MOST_BYTES / windows->stride);
    size_t end = first + 1;

    while (end < windows->files->group_count && windows->before[end + 1] <= most)
        end++;
    return end;
}

/* Gives a window its memory, and reads its headers. */
static gc_status fill(const struct gc_key_windows *windows, struct gc_key_window *window)
{
    size_t count = windows->before[window->end] - windows->before[window->first];

    if (!(window->preparations = gc_secret_alloc(count * windows->stride)))
        return gc_fail_memory();
    if (windows->reading.size == 0)
        return GC_OK;
    return gc_workers_spread(workers_of(windows), windows->readers, scan_groups,
                             &(struct scan){windows, window, window->first});
}

static void fill_ahead(void *context)
{
    struct gc_key_windows *windows = context;

    gc_outcome_save(&windows->ahead.outcome, fill(windows, &windows->ahead.window));
}

static void start_ahead(struct gc_key_windows *windows, size_t first)
{
    windows->ahead.pending = true;
    windows->ahead.task = (struct gc_task){.run = fill_ahead, .context = windows};
    windows->ahead.window =
        (struct gc_key_window){first, find_end(windows, first, MOST_FILES), NULL};
    gc_workers_submit(workers_of(windows), &windows->ahead.task);
}

static gc_status take_ahead(struct gc_key_windows *windows, struct gc_key_window *window)
{
    gc_workers_wait(workers_of(windows), &windows->ahead.task);
    windows->ahead.pending = false;
    *window = windows->ahead.window;
    return gc_outcome_restore(&windows->ahead.outcome);
}

gc_status gc_key_window_prepare(struct gc_key_windows *windows, struct gc_key_window *window,
                                size_t first)
{
    struct gc_engine *engine = windows->request->transfer.engine;
    size_t group_count = windows->files->group_count;

    *window = (struct gc_key_window){first, group_count, NULL};
    if (windows->stride == 0)
        return GC_OK;
    uint64_t total = windows->before[group_count];
    gc_status status =
        first == 0 ? run_steps(windows, (struct gc_preparations){.more = total}) : GC_OK;
    if (status != GC_OK)
        return status;

    bool has_gpu = gc_engine_await_gpu(engine);
    double start = gc_now();
    window->end = find_end(windows, first, has_gpu ? MOST_FILES : windows->cpu_count);
    status = windows->ahead.pending ? take_ahead(windows, window) : fill(windows, window);
    if (status != GC_OK)
        return status;
    if (has_gpu && window->end < group_count)
        start_ahead(windows, window->end);

    uint64_t done = windows->before[window->end];
    status = run_steps(windows, (struct gc_preparations){.first = window->preparations,
                                                         .count = done - windows->before[first],
                                                         .more = total - done});
    if (!has_gpu && gc_now() - start < cpu_window_time)
        windows->cpu_count = gc_min(2 * windows->cpu_count, MOST_FILES);
    return status;
}

void gc_key_window_release(struct gc_key_window *window)
{
    gc_secret_free(window->preparations);
    window->preparations = NULL;
}
