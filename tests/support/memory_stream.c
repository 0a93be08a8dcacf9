#include "tests/support/memory_stream.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

static gc_status memory_read(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct memory_source *memory = (struct memory_source *)source;

    *got = gc_min(gc_min(size, memory->step), memory->left);
    if (*got == 0)
        return memory->end == GC_OK ? GC_OK : gc_fail(memory->end, "cannot read memory");
    memcpy(buffer, memory->bytes, *got);
    memory->bytes += *got;
    memory->left -= *got;
    return GC_OK;
}

struct gc_source *memory_source_open(struct memory_source *memory, const void *bytes, size_t size,
                                     size_t step)
{
    *memory = (struct memory_source){
        .source = {.read = memory_read, .name = "memory"},
        .bytes = bytes,
        .left = size,
        .step = step,
    };
    return &memory->source;
}

static void reserve(struct memory_sink *memory, size_t capacity)
{
    uint8_t *bytes = realloc(memory->bytes, capacity);
    if (!bytes)
        abort();
    memory->bytes = bytes;
    memory->capacity = capacity;
}

static gc_status memory_write(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct memory_sink *memory = (struct memory_sink *)sink;

    if (memory->size + size > memory->limit)
        return gc_fail(GC_ERR_SYSTEM, "cannot write memory");
    if (memory->size + size > memory->capacity)
        reserve(memory, 2 * (memory->size + size));
    if (size > 0)
        memcpy(memory->bytes + memory->size, bytes, size);
    memory->size += size;
    return GC_OK;
}

static void memory_destroy(struct gc_sink *sink)
{
    free(((struct memory_sink *)sink)->bytes);
}

struct gc_sink *memory_sink_open(struct memory_sink *memory)
{
    *memory = (struct memory_sink){
        .sink = {.write = memory_write, .destroy = memory_destroy, .name = "memory"},
        .limit = SIZE_MAX,
    };
    reserve(memory, 256);
    return &memory->sink;
}

gc_status stream_copy(struct gc_sink *to, struct gc_source *from, size_t step)
{
    uint8_t *buffer = malloc(step); /* no larger, so that a sanitizer sees an overrun */
    if (!buffer)
        return gc_fail_memory();

    gc_status status;
    size_t got;
    do {
        status = gc_source_read_some(from, buffer, step, &got);
        if (status == GC_OK && got > 0)
            status = to->write(to, buffer, got);
    } while (status == GC_OK && got > 0);
    free(buffer);
    return status;
}

gc_status memory_decode(struct memory_sink *result, push_decoder *push, const void *bytes,
                        size_t size, size_t step)
{
    struct memory_source memory;
    struct gc_source *source = memory_source_open(&memory, bytes, size, step);
    struct gc_sink *sink = memory_sink_open(result);

    gc_status status = push(&source);
    if (status == GC_OK)
        status = stream_copy(sink, source, step);
    gc_source_destroy(source);
    return status;
}

gc_status memory_encode(struct gc_sink *sink, const void *bytes, size_t size, size_t step)
{
    struct memory_source memory;
    gc_status status = stream_copy(sink, memory_source_open(&memory, bytes, size, step), step);
    return status == GC_OK ? gc_sink_finish(sink) : status;
}

bool memory_holds(const struct memory_sink *memory, const void *bytes, size_t size)
{
    return memory->size == size && memcmp(memory->bytes, bytes, size) == 0;
}
