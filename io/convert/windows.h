/*
 * What the reader and the writer share. Ranges of plaintext are covered by windows: runs of whole
 * chunks, each one job for one thread. A window's pieces are the parts of the ranges within it.
 */
#ifndef GC_WINDOWS_H
#define GC_WINDOWS_H

#include "io/gpucrypt_file.h"
#include "kernels/base/workers.h"
#include "kernels/gpu/device_job.h"

/* Ranges that are not empty, in the order of their offsets. */
struct gc_ranges {
    const gpucrypt_range *first, *end;
};

struct gc_window {
    uint64_t offset; /* in the plaintext */
    size_t size;
    struct gc_ranges ranges;         /* those that may still have a piece in it */
    struct gc_device_job device_job; /* reserved, if the memory is a device's */
};

/* Takes the window's next piece. Returns false if there is none. */
bool gc_window_next_piece(struct gc_window *window, struct gc_piece *piece);

/* The host address of the window's plaintext, if one range alone covers it; or else NULL. */
void *gc_window_memory(const struct gc_window *window);

struct gc_windows {
    struct gc_ranges ranges;
    uint64_t from, to; /* the part of the plaintext to cover; `from` starts a chunk */
    const struct gc_aead *aead;
    struct gc_device *device; /* the GPU that holds the ranges' memory; NULL for the host */

    /* On a device, start() queues a window's work, and finish() follows once that is done. */
    gc_status (*start)(void *context, struct gc_window *window);
    gc_status (*finish)(void *context, struct gc_window *window); /* may be NULL */
    void (*failed)(void *context); /* if set, called at once by a thread that gives up */
    void *context;
};

/* Starts the windows in order, on many threads. No work is left queued when it returns. */
GC_CHECKED gc_status gc_windows_run(const struct gc_windows *windows, struct gc_workers *workers);

#endif
