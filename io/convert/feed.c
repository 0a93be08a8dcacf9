#include "io/convert/feed.h"

#include <stdlib.h>
#include <string.h>

#include "io/convert/key_window.h"
#include "io/tree/shares.h"
#include "pinned/secret.h"

struct gc_feed {
    struct feeder *feeder;
    struct gc_task task;
    bool submitted; /* and not yet waited for */
    bool active;    /* it has not yet run out of files; under the feeder's lock */

    /* A copy of the group's preparations, so that a long file does not keep its window alive. */
    uint8_t *preparations, *next;
    struct gc_group group;
};

struct feeder {
    struct gc_feed_options options;
    struct gc_workers *workers;
    struct gc_key_windows windows;
    struct gc_feed *feeds;

    pthread_mutex_t lock;
    struct gc_key_window window;
    struct gc_shares shares; /* of the window's groups */
    bool drained;            /* a thread has found none left */
    unsigned running;
    pthread_cond_t changed;
    struct gc_outcome outcome;
};

static void fail(struct feeder *feeder, gc_status status)
{
    pthread_mutex_lock(&feeder->lock);
    if (feeder->outcome.status == GC_OK)
        gc_outcome_save(&feeder->outcome, status);
    *feeder->options.stopped = true;
    pthread_mutex_unlock(&feeder->lock);
}

/* The threads that transfer */

static bool take_group(struct gc_feed *feed, size_t *index)
{
    struct feeder *feeder = feed->feeder;

    pthread_mutex_lock(&feeder->lock);
    bool found = !*feeder->options.stopped &&
                 gc_shares_take(&feeder->shares, (size_t)(feed - feeder->feeds), index);
    if (found) {
        *index += feeder->window.first;
        gc_key_window_copy(&feeder->windows, &feeder->window, *index, feed->preparations);
        feed->next = feed->preparations;
    } else {
        feed->active = false;
        feeder->drained = true;
        feeder->running--;
        pthread_cond_signal(&feeder->changed);
    }
    pthread_mutex_unlock(&feeder->lock);
    return found;
}

bool gc_feed_next(struct gc_feed *feed, struct gc_entry *entry, uint64_t *position,
                  struct gc_prepared *prepared)
{
    struct feeder *feeder = feed->feeder;

    while (*feeder->options.stopped || !gc_group_next(&feed->group, entry, position)) {
        size_t index;
        if (!take_group(feed, &index))
            return false;
        gc_status status = gc_spool_read_group(feeder->options.files, index, &feed->group);
        if (status != GC_OK)
            fail(feeder, status);
    }
    *prepared = gc_key_windows_take(&feeder->windows, entry, &feed->next);
    return true;
}

/* A thread that runs out of files is then free for key work, or for chunks of others' files. */
static void work(void *context)
{
    struct gc_feed *feed = context;
    struct feeder *feeder = feed->feeder;

    pthread_mutex_lock(&feeder->lock);
    feeder->running++;
    pthread_mutex_unlock(&feeder->lock);
    feeder->options.work(feeder->options.context, feed);
}

/* The thread that prepares */

static void join(struct gc_feed *feed)
{
    if (feed->submitted)
        gc_workers_wait(feed->feeder->workers, &feed->task);
    feed->submitted = false;
}

/* A feed that is still busy with a file of an earlier window goes on to this one by itself. */
static void start(struct gc_feed *feed, bool on_this_thread)
{
    struct feeder *feeder = feed->feeder;

    pthread_mutex_lock(&feeder->lock);
    bool busy = feed->active;
    feed->active = true;
    pthread_mutex_unlock(&feeder->lock);
    if (busy)
        return;
    join(feed);
    feed->submitted = !on_this_thread;
    if (on_this_thread)
        work(feed);
    else
        gc_workers_submit(feeder->workers, &feed->task);
}

/* The first feed is active until the window is drained, so it can run here if no thread started. */
static void wait_until_drained(struct feeder *feeder)
{
    pthread_mutex_lock(&feeder->lock);
    while (!feeder->drained && feeder->running > 0)
        pthread_cond_wait(&feeder->changed, &feeder->lock);
    bool drained = feeder->drained;
    pthread_mutex_unlock(&feeder->lock);
    if (!drained)
        join(&feeder->feeds[0]);
}

/* Exchanges *window for the one that has been drained. */
static void publish(struct feeder *feeder, struct gc_key_window *window)
{
    struct gc_key_window drained = feeder->window;

    pthread_mutex_lock(&feeder->lock);
    feeder->window = *window;
    gc_shares_refill(&feeder->shares, window->end - window->first);
    feeder->drained = false;
    pthread_mutex_unlock(&feeder->lock);
    *window = drained;
}

static gc_status feed_windows(struct feeder *feeder)
{
    size_t end = feeder->options.files->group_count;
    gc_status status = GC_OK;

    while (status == GC_OK && feeder->window.end < end && !*feeder->options.stopped) {
        struct gc_key_window window;
        status = gc_key_window_prepare(&feeder->windows, &window, feeder->window.end);
        wait_until_drained(feeder);
        if (status == GC_OK)
            publish(feeder, &window);
        gc_key_window_release(&window);

        /* Once there is nothing more to prepare, this thread transfers too. */
        for (size_t i = feeder->options.threads; status == GC_OK && i-- > 0;)
            start(&feeder->feeds[i], i == 0 && feeder->window.end == end);
    }
    return status;
}

static gc_status make_feeds(struct feeder *feeder)
{
    size_t size = GC_MAX_GROUP_COUNT * feeder->windows.stride;

    if (!(feeder->feeds = calloc(feeder->options.threads, sizeof *feeder->feeds)))
        return gc_fail_memory();
    for (size_t i = 0; i < feeder->options.threads; i++) {
        struct gc_feed *feed = &feeder->feeds[i];
        feed->feeder = feeder;
        feed->task = (struct gc_task){.run = work, .context = feed};
        if (size > 0 && !(feed->preparations = gc_secret_alloc(size)))
            return gc_fail_memory();
    }
    return gc_shares_init(&feeder->shares, 0, feeder->options.threads);
}

gc_status gc_feed_run(const struct gc_feed_options *options)
{
    struct feeder feeder = {.options = *options,
                            .workers = gc_engine_workers(options->request->transfer.engine),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .drained = true,
                            .changed = PTHREAD_COND_INITIALIZER};

    gc_status status =
        gc_key_windows_open(&feeder.windows, options->request, options->files, options->threads);
    if (status == GC_OK)
        status = make_feeds(&feeder);
    if (status == GC_OK)
        status = feed_windows(&feeder);
    if (status != GC_OK)
        fail(&feeder, status);
    for (size_t i = 0; feeder.feeds && i < options->threads; i++) {
        join(&feeder.feeds[i]);
        gc_secret_free(feeder.feeds[i].preparations);
    }
    free(feeder.feeds);
    gc_shares_release(&feeder.shares);
    gc_key_window_release(&feeder.window);
    gc_key_windows_close(&feeder.windows);
    return gc_outcome_restore(&feeder.outcome);
}
