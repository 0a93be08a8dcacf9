/*
 * The next stretch of an output, which many threads fill at once. A long stretch of a regular file
 * is mapped, since writes would take turns on the file's lock; anything else is written in order.
 * Only gc_extent_make() needs a handler for SIGBUS.
 */
#ifndef GC_EXTENT_H
#define GC_EXTENT_H

#include <pthread.h>

#include "io/file/mapping.h"
#include "io/file/output.h"

struct gc_extent {
    struct gc_output *output;
    uint64_t start, size;
    struct gc_mapping mapping; /* no base if it is written in order */

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    uint64_t written;
    bool abandoned;
};

/* End it either way. */
GC_CHECKED gc_status gc_extent_begin(struct gc_extent *extent, struct gc_output *output,
                                     uint64_t size);

/* May wait until all that lies before `at` has been filled, or the extent is abandoned. */
GC_CHECKED gc_status gc_extent_fill(struct gc_extent *extent, uint64_t at, const uint8_t *bytes,
                                    size_t size);

/* For an extent that is mapped: has `make` write a part in place, which saves a copy. */
GC_CHECKED gc_status gc_extent_make(struct gc_extent *extent, uint64_t at, size_t size,
                                    gc_status (*make)(void *context, uint8_t *bytes),
                                    void *context);

/* For a thread that will not fill its part, so that no other waits for it. */
void gc_extent_abandon(struct gc_extent *extent);

/* Moves the output past the extent if `status` is GC_OK, and otherwise returns that. */
GC_CHECKED gc_status gc_extent_end(struct gc_extent *extent, gc_status status);

#endif
