/* Sources, sinks and inputs whose bytes are in memory. */
#ifndef GC_MEMORY_H
#define GC_MEMORY_H

#include "io/file/input.h"

struct gc_memory_source {
    struct gc_source source;
    const uint8_t *next; /* past any bytes that were peeked at */
    size_t left;
};

/* Returns the stack, for gc_source_destroy(). */
struct gc_source *gc_memory_source_open(struct gc_memory_source *memory, const void *bytes,
                                        size_t size, const char *name);

struct gc_memory_sink {
    struct gc_sink sink;
    uint8_t *bytes;
    size_t size, room;
};

/* Returns the stack, for gc_sink_destroy(). A write past `room` bytes fails. */
struct gc_sink *gc_memory_sink_open(struct gc_memory_sink *memory, void *bytes, size_t room,
                                    const char *name);

/*
 * Reads the rest of an input through its filters, up to `limit` bytes, and makes the input a
 * seekable one of that. It is for ciphertext: the memory is not wiped.
 */
GC_CHECKED gc_status gc_input_decode_to_memory(struct gc_input *input, uint64_t limit);

#endif
