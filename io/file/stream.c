#include "io/file/stream.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

void gc_source_push(struct gc_source **top, struct gc_source *layer)
{
    layer->below = *top;
    layer->name = (*top)->name;
    *top = layer;
}

void gc_sink_push(struct gc_sink **top, struct gc_sink *layer)
{
    layer->below = *top;
    layer->name = (*top)->name;
    *top = layer;
}

size_t gc_source_peeked(const struct gc_source *source)
{
    return source->ahead.end - source->ahead.start;
}

gc_status gc_source_read_some(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    size_t peeked = gc_source_peeked(source);

    *got = gc_min(peeked, size);
    if (peeked == 0)
        return source->read(source, buffer, size, got);
    memcpy(buffer, source->ahead.bytes + source->ahead.start, *got);
    gc_source_skip(source, *got);
    return GC_OK;
}

gc_status gc_source_read(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        size_t more;
        gc_status status = gc_source_read_some(source, buffer + *got, size - *got, &more);
        if (status != GC_OK || more == 0)
            return status;
        *got += more;
    }
    return GC_OK;
}

/* What is peeked at may be plaintext or an identity. */
static void free_ahead(struct gc_source *source)
{
    if (source->ahead.bytes)
        gc_wipe(source->ahead.bytes, source->ahead.capacity);
    free(source->ahead.bytes);
    memset(&source->ahead, 0, sizeof source->ahead);
}

static gc_status make_room_ahead(struct gc_source *source, size_t size)
{
    if (source->ahead.bytes && size <= source->ahead.capacity - source->ahead.start)
        return GC_OK;

    /* Twice the size needed, so that a window that grows or slides is seldom moved. */
    size_t peeked = gc_source_peeked(source), capacity = 2 * size + 64;
    uint8_t *bytes = size < SIZE_MAX / 4 ? malloc(capacity) : NULL;
    if (!bytes)
        return gc_fail_memory();
    if (source->ahead.bytes)
        memcpy(bytes, source->ahead.bytes + source->ahead.start, peeked);
    free_ahead(source);
    source->ahead.bytes = bytes;
    source->ahead.end = peeked;
    source->ahead.capacity = capacity;
    return GC_OK;
}

gc_status gc_source_peek(struct gc_source *source, size_t size, const uint8_t **bytes, size_t *got)
{
    gc_status status = make_room_ahead(source, size);

    while (status == GC_OK && gc_source_peeked(source) < size) {
        size_t more = 0;
        status = source->read(source, source->ahead.bytes + source->ahead.end,
                              size - gc_source_peeked(source), &more);
        if (status != GC_OK || more == 0)
            break;
        source->ahead.end += more;
    }
    *bytes = source->ahead.bytes ? source->ahead.bytes + source->ahead.start : NULL;
    *got = gc_min(gc_source_peeked(source), size);
    return status;
}

void gc_source_skip(struct gc_source *source, size_t size)
{
    source->ahead.start += size;
    if (source->ahead.start == source->ahead.end)
        source->ahead.start = source->ahead.end = 0;
}

gc_status gc_sink_finish(struct gc_sink *sink)
{
    gc_status status = GC_OK;

    for (; sink && status == GC_OK; sink = sink->below)
        if (sink->finish)
            status = sink->finish(sink);
    return status;
}

void gc_source_destroy(struct gc_source *source)
{
    for (struct gc_source *below; source; source = below) {
        below = source->below;
        free_ahead(source);
        if (source->destroy)
            source->destroy(source);
    }
}

void gc_sink_destroy(struct gc_sink *sink)
{
    for (struct gc_sink *below; sink; sink = below) {
        below = sink->below;
        if (sink->destroy)
            sink->destroy(sink);
    }
}
