#include "io/convert/windows.h"

#include "kernels/base/numbers.h"

/*
 * A smaller window costs more driver calls, or more contention for the huge pages of fresh host
 * memory. The limits on threads keep all buffers together under 300 MiB on each side.
 */
#define WINDOW_SIZE (2 * GC_MIB)
enum { MOST_HOST_THREADS = 64, MOST_DEVICE_THREADS = 32 };

static uint64_t end_of(const gpucrypt_range *range)
{
    return range->offset + range->size;
}

bool gc_window_next_piece(struct gc_window *window, struct gc_piece *piece)
{
    struct gc_ranges *ranges = &window->ranges;
    uint64_t end = window->offset + window->size;

    while (ranges->first < ranges->end && ranges->first->offset < end) {
        const gpucrypt_range *range = ranges->first++;
        uint64_t from = gc_max(range->offset, window->offset), to = gc_min(end_of(range), end);
        if (from < to) {
            *piece = (struct gc_piece){range->memory, from - range->offset, from - window->offset,
                                       to - from};
            return true;
        }
    }
    return false;
}

void *gc_window_memory(const struct gc_window *window)
{
    struct gc_window copy = *window;
    struct gc_piece piece;

    if (!gc_window_next_piece(&copy, &piece) || piece.size < window->size ||
        gc_window_next_piece(&copy, &(struct gc_piece){0}))
        return NULL;
    return (uint8_t *)piece.memory + piece.skip;
}

struct cutter {
    const struct gc_windows *windows;

    pthread_mutex_t lock;
    struct gc_ranges ranges;
    uint64_t offset; /* all before it has been handed out */
};

/* A window ends at its full size, or before the first chunk that no range touches. */
static bool cut_window(struct cutter *cutter, struct gc_window *window)
{
    struct gc_ranges *ranges = &cutter->ranges;
    size_t chunk = cutter->windows->aead->chunking.chunk_size;

    while (ranges->first < ranges->end && end_of(ranges->first) <= cutter->offset)
        ranges->first++;
    if (ranges->first == ranges->end)
        return false;

    uint64_t start = gc_max(cutter->offset, gc_round_down(ranges->first->offset, chunk));
    uint64_t limit = gc_min(start + WINDOW_SIZE, cutter->windows->to), end = start;
    for (const gpucrypt_range *range = ranges->first;
         range < ranges->end && end < limit && range->offset < end + chunk; range++)
        end = gc_min(gc_max(end, gc_round_up(end_of(range), chunk)), limit);
    window->offset = start;
    window->size = end - start;
    window->ranges = *ranges;
    cutter->offset = end;
    return end > start;
}

static bool next_window(struct cutter *cutter, struct gc_window *window)
{
    pthread_mutex_lock(&cutter->lock);
    bool found = cut_window(cutter, window);
    pthread_mutex_unlock(&cutter->lock);
    return found;
}

static gc_status work_on_host(struct cutter *cutter)
{
    struct gc_window window = {0};
    gc_status status = GC_OK;

    while (status == GC_OK && next_window(cutter, &window))
        status = cutter->windows->start(cutter->windows->context, &window);
    return status;
}

static gc_status start_on_device(const struct gc_windows *windows, struct gc_window *window)
{
    gc_status status = GC_OK;

    if (!window->device_job.ciphertext)
        status = gc_device_job_reserve(&window->device_job, windows->device,
                                       gc_aead_payload_size(windows->aead, WINDOW_SIZE));
    return status == GC_OK ? windows->start(windows->context, window) : status;
}

static gc_status finish_on_device(const struct gc_windows *windows, struct gc_window *window)
{
    gc_status status = gc_device_job_finish(&window->device_job);

    return status == GC_OK && windows->finish ? windows->finish(windows->context, window) : status;
}

/* Two windows take turns, so that the thread does one's file I/O while the device has the other. */
static gc_status work_on_device(struct cutter *cutter)
{
    struct gc_window pair[2] = {0}, *previous = NULL;
    gc_status status = GC_OK;

    for (size_t turn = 0; status == GC_OK && (turn == 0 || previous); turn++) {
        struct gc_window *window = next_window(cutter, &pair[turn % 2]) ? &pair[turn % 2] : NULL;
        if (window)
            status = start_on_device(cutter->windows, window);
        if (status == GC_OK && previous)
            status = finish_on_device(cutter->windows, previous);
        previous = window;
    }
    status = gc_device_job_release(&pair[0].device_job, status);
    return gc_device_job_release(&pair[1].device_job, status);
}

static gc_status work(void *context, uint64_t thread)
{
    struct cutter *cutter = context;
    const struct gc_windows *windows = cutter->windows;

    (void)thread;
    gc_status status = windows->device ? work_on_device(cutter) : work_on_host(cutter);
    if (status == GC_OK)
        return status;

    pthread_mutex_lock(&cutter->lock);
    cutter->ranges.first = cutter->ranges.end;
    pthread_mutex_unlock(&cutter->lock);
    if (windows->failed)
        windows->failed(windows->context);
    return status;
}

gc_status gc_windows_run(const struct gc_windows *windows, struct gc_workers *workers)
{
    struct cutter cutter = {windows, PTHREAD_MUTEX_INITIALIZER, windows->ranges, windows->from};
    uint64_t most = gc_min(gc_workers_count(workers),
                           windows->device ? MOST_DEVICE_THREADS : MOST_HOST_THREADS);
    uint64_t threads = 0;

    /* No more threads than windows. */
    for (struct cutter trial = cutter;
         threads < most && cut_window(&trial, &(struct gc_window){0});)
        threads++;
    return gc_workers_spread(workers, threads, work, &cutter);
}
