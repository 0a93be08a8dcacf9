/*
 * Byte streams that stack: a file at the bottom, and filters such as base64 and zlib on top. A
 * layer embeds one of these structs as its first member. One thread at a time uses a stack.
 */
#ifndef GC_STREAM_H
#define GC_STREAM_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/base/status.h"

struct gc_source {
    /* Waits for at least one byte and gives up to `size`, which is not 0. 0 bytes is the end. */
    gc_status (*read)(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got);
    void (*destroy)(struct gc_source *source); /* this layer alone; may be NULL */
    struct gc_source *below;
    const char *name; /* of the file at the bottom, for messages */

    struct { /* what was peeked at and is still unread; private to stream.c */
        uint8_t *bytes;
        size_t start, end, capacity;
    } ahead;
};

struct gc_sink {
    gc_status (*write)(struct gc_sink *sink, const uint8_t *bytes, size_t size); /* all of them */
    gc_status (*finish)(struct gc_sink *sink); /* this layer's last bytes; may be NULL */
    void (*destroy)(struct gc_sink *sink);     /* this layer alone; may be NULL */
    struct gc_sink *below;
    const char *name;
};

/* Each puts a layer on top of a stack, and gives it the stack's name. */
void gc_source_push(struct gc_source **top, struct gc_source *layer);
void gc_sink_push(struct gc_sink **top, struct gc_sink *layer);

/* As the layer's own read(), but peeked bytes come first. */
GC_CHECKED gc_status gc_source_read_some(struct gc_source *source, uint8_t *buffer, size_t size,
                                         size_t *got);

/* Fills the buffer; less only at the end. After a failure, *got counts the good bytes before it. */
GC_CHECKED gc_status gc_source_read(struct gc_source *source, uint8_t *buffer, size_t size,
                                    size_t *got);

/* Shows the next `size` bytes, fewer only at the end, and leaves them unread. */
GC_CHECKED gc_status gc_source_peek(struct gc_source *source, size_t size, const uint8_t **bytes,
                                    size_t *got);

/* How many bytes have been peeked at and are still unread. */
size_t gc_source_peeked(const struct gc_source *source);

/* Drops bytes that the last peek showed. */
void gc_source_skip(struct gc_source *source, size_t size);

/* Finishes each layer, from the top down. */
GC_CHECKED gc_status gc_sink_finish(struct gc_sink *sink);

/* Each destroys the whole stack. NULL is harmless. */
void gc_source_destroy(struct gc_source *source);
void gc_sink_destroy(struct gc_sink *sink);

#endif
