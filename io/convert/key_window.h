/* Cuts a tree's files into windows, and has the format do each window's key work at once. */
#ifndef GC_KEY_WINDOW_H
#define GC_KEY_WINDOW_H

#include "io/convert/convert.h"
#include "io/tree/spool.h"

/* The groups from `first` up to `end`. Releasing a zeroed one is harmless. */
struct gc_key_window {
    size_t first, end;
    uint8_t *preparations;
};

/* Must not be moved once open. */
struct gc_key_windows {
    const struct gc_request *request;
    const struct gc_spool *files;
    size_t readers; /* how many threads may read headers, with two descriptors each */

    /* A file's preparations are these two in a row. If neither has a size, there is one window. */
    struct gc_key_step {
        const void *params;
        size_t size;
    } reading, writing;
    size_t stride;

    uint64_t *before; /* for each group, and the end: how many files before it need preparing */
    size_t cpu_count; /* how many of those the next window takes, if it has no GPU */

    /* While a GPU has one window, the workers read the headers of the next. */
    struct {
        bool pending;
        struct gc_task task;
        struct gc_key_window window;
        struct gc_outcome outcome;
    } ahead;
};

/* Close them either way. */
GC_CHECKED gc_status gc_key_windows_open(struct gc_key_windows *windows,
                                         const struct gc_request *request,
                                         const struct gc_spool *files, size_t readers);
void gc_key_windows_close(struct gc_key_windows *windows);

/* Makes the window that starts at a group, where the last one ended. Release it either way. */
GC_CHECKED gc_status gc_key_window_prepare(struct gc_key_windows *windows,
                                           struct gc_key_window *window, size_t first);
void gc_key_window_release(struct gc_key_window *window);

/* Copies the preparations of one group, which take at most GC_MAX_GROUP_COUNT strides. */
void gc_key_window_copy(const struct gc_key_windows *windows, const struct gc_key_window *window,
                        size_t group, uint8_t *to);

/* Called for each entry of a group in turn: finds its preparations at *next, and moves that on. */
struct gc_prepared gc_key_windows_take(const struct gc_key_windows *windows,
                                       const struct gc_entry *entry, uint8_t **next);

#endif
