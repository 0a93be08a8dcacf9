#include "io/pipeline/chunker.h"

#include <string.h>

enum { CACHE_LINE = 64 };

void gc_chunker_init(struct gc_chunker *chunker, const struct gc_plan *plan)
{
    /* Faulting a buffer in takes longer than encrypting it, so a short input gets a small one. */
    size_t size = gc_plan_chunk_size(plan, GC_MIB, 128 * GC_KIB, 16);

    *chunker = (struct gc_chunker){.plan = plan, .size = size, .offset = plan->start};
    memcpy(chunker->previous, plan->previous, sizeof plan->previous);
}

static size_t input_room(const struct gc_chunker *chunker)
{
    return gc_round_up(chunker->size + CACHE_LINE, CACHE_LINE); /* for alignment and read-ahead */
}

gc_status gc_chunk_acquire(const struct gc_chunker *chunker, struct gc_chunk *chunk)
{
    chunk->buffer = gc_pool_get(gc_engine_pool(chunker->plan->transfer->engine),
                                input_room(chunker) + gc_plan_room(chunker->plan, chunker->size));
    if (!chunk->buffer)
        return gc_fail(GC_ERR_MEMORY, "%s: out of memory for a chunk of %zu bytes",
                       chunker->plan->transfer->input->name, chunker->size);
    return GC_OK;
}

void gc_chunk_release(const struct gc_chunker *chunker, struct gc_chunk *chunk)
{
    gc_pool_put(gc_engine_pool(chunker->plan->transfer->engine), chunk->buffer);
    chunk->buffer = NULL;
}

/* Reads until the buffer holds `wanted` bytes or there is reason to stop. Returns what it holds. */
static size_t fill(struct gc_chunker *chunker, uint8_t *buffer, size_t wanted, bool *ended)
{
    struct gc_input *input = chunker->plan->transfer->input;
    size_t held = chunker->ahead_size;

    if (held > 0)
        memmove(buffer, chunker->ahead, held);
    while (held < wanted && !(held > chunker->plan->framing->in_unit && gc_input_is_idle(input))) {
        size_t got = 0;
        gc_status status = gc_source_read_some(input->source, buffer + held, wanted - held, &got);
        if (status != GC_OK || got == 0) {
            gc_outcome_save(&chunker->outcome, status);
            chunker->done = true;
            *ended = status == GC_OK;
            break;
        }
        held += got;
    }
    return held;
}

void gc_chunker_next(struct gc_chunker *chunker, struct gc_chunk *chunk)
{
    const struct gc_plan *plan = chunker->plan;
    size_t unit = plan->framing->in_unit;
    bool ended = false;

    /* On AMD, reading a pipe is slow unless the buffer is aligned as the stream's offset is. */
    uint8_t *in = chunk->buffer + chunker->offset % CACHE_LINE;
    size_t wanted = gc_min(chunker->size, plan->stop - chunker->offset) + 1;
    size_t held = fill(chunker, in, wanted, &ended);
    size_t size = ended || held == 0 ? held : gc_round_down(held - 1, unit);

    chunk->job = (struct gc_job){.key = plan->transfer->key,
                                 .offset = chunker->offset,
                                 .last = ended,
                                 .in = in,
                                 .in_size = size,
                                 .out = chunk->buffer + input_room(chunker)};
    memcpy(chunk->job.previous, chunker->previous, sizeof chunker->previous);
    if (plan->framing->feeds_back && size >= unit)
        memcpy(chunker->previous, in + size - unit, unit);

    chunker->ahead = in + size;
    chunker->ahead_size = held - size;
    chunker->offset += size;
    chunker->done |= chunker->offset >= plan->stop;
}

void gc_chunker_lay_out(struct gc_chunker *chunker, struct gc_chunk *chunk)
{
    const struct gc_plan *plan = chunker->plan;
    uint64_t limit = plan->start + gc_plan_size(plan);
    size_t size = gc_min(chunker->size, limit - chunker->offset);

    chunk->job = (struct gc_job){.key = plan->transfer->key,
                                 .offset = chunker->offset,
                                 .last = chunker->offset + size == plan->end,
                                 .in = chunk->buffer + CACHE_LINE, /* room for the block before */
                                 .in_size = size,
                                 .out = chunk->buffer + input_room(chunker)};
    chunker->offset += size;
    chunker->done = chunker->offset == limit;
}

gc_status gc_chunk_read(const struct gc_plan *plan, struct gc_chunk *chunk)
{
    const struct gc_input *input = plan->transfer->input;
    struct gc_job *job = &chunk->job;
    size_t before = plan->framing->feeds_back && job->offset > 0 ? plan->framing->in_unit : 0;
    uint8_t *buffer = chunk->buffer + CACHE_LINE - before;

    gc_status status =
        gc_input_read_at(input, buffer, before + job->in_size,
                         gc_input_position(input) + job->offset - plan->start - before);
    memcpy(job->previous, buffer, before);
    if (status != GC_OK)
        job->in_size = 0;
    return status;
}
