/* Bottom layers that keep their bytes in memory. The caller owns each struct. */
#ifndef GC_TESTS_MEMORY_STREAM_H
#define GC_TESTS_MEMORY_STREAM_H

#include <stdbool.h>

#include "io/file/stream.h"

struct memory_source {
    struct gc_source source;
    const uint8_t *bytes;
    size_t left;
    size_t step;   /* the most that one read gives */
    gc_status end; /* what a read at the end returns; set it to imitate a bad disk */
};

struct memory_sink {
    struct gc_sink sink;
    uint8_t *bytes; /* never NULL; gc_sink_destroy() frees it */
    size_t size, capacity;
    size_t limit; /* a write past it fails; set it to imitate a full disk */
};

/* Both are named "memory", and are destroyed like any stack. `bytes` is not copied. */
struct gc_source *memory_source_open(struct memory_source *memory, const void *bytes, size_t size,
                                     size_t step);
struct gc_sink *memory_sink_open(struct memory_sink *memory);

/* Copies a source into a sink, `step` bytes at a time, up to its end or the first failure. */
GC_CHECKED gc_status stream_copy(struct gc_sink *to, struct gc_source *from, size_t step);

/* Writes bytes to a stack, `step` at a time, and finishes it. */
GC_CHECKED gc_status memory_encode(struct gc_sink *sink, const void *bytes, size_t size,
                                   size_t step);

typedef gc_status push_decoder(struct gc_source **top);

/* Opens `result`, and reads bytes into it through a filter, `step` at a time on both sides. */
GC_CHECKED gc_status memory_decode(struct memory_sink *result, push_decoder *push,
                                   const void *bytes, size_t size, size_t step);

bool memory_holds(const struct memory_sink *memory, const void *bytes, size_t size);

#endif
