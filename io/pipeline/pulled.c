#include "io/pipeline/pulled.h"

#include <stdlib.h>
#include <string.h>

#include "io/pipeline/chunker.h"

enum { SLOT_COUNT = 8 }; /* enough to keep up with a pipe */

struct pending_chunk {
    struct gc_task task;
    const struct gc_plan *plan;
    struct gc_chunk chunk;
    struct gc_outcome outcome;
};

struct puller {
    struct gc_source source;
    struct gc_transfer transfer;
    struct gc_plan plan;
    struct gc_chunker chunker;
    struct gc_workers *workers;
    uint64_t begun, taken;
    struct pending_chunk *current, slots[SLOT_COUNT];
};

static void transform_chunk(void *context)
{
    struct pending_chunk *slot = context;

    gc_outcome_save(&slot->outcome, gc_plan_transform(slot->plan, &slot->chunk.job));
}

/* Waits for the input only if no chunk is on its way. */
static gc_status read_ahead(struct puller *puller)
{
    while (!puller->chunker.done && puller->begun - puller->taken < SLOT_COUNT &&
           (puller->begun == puller->taken || !gc_input_is_idle(puller->transfer.input))) {
        struct pending_chunk *slot = &puller->slots[puller->begun % SLOT_COUNT];
        gc_status status =
            slot->chunk.buffer ? GC_OK : gc_chunk_acquire(&puller->chunker, &slot->chunk);
        if (status != GC_OK)
            return status;
        gc_chunker_next(&puller->chunker, &slot->chunk);
        slot->plan = &puller->plan;
        slot->task = (struct gc_task){.run = transform_chunk, .context = slot};
        gc_workers_submit(puller->workers, &slot->task);
        puller->begun++;
    }
    return GC_OK;
}

static void take_chunk(struct puller *puller)
{
    puller->current = &puller->slots[puller->taken++ % SLOT_COUNT];
    gc_workers_wait(puller->workers, &puller->current->task);
}

static gc_status pull(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct puller *puller = (struct puller *)source;

    *got = 0;
    while (!puller->current || puller->current->chunk.job.out_size == 0) {
        gc_status status = puller->current ? gc_outcome_restore(&puller->current->outcome) : GC_OK;
        if (status != GC_OK || (status = read_ahead(puller)) != GC_OK)
            return status;
        if (puller->taken == puller->begun)
            return gc_outcome_restore(&puller->chunker.outcome);
        take_chunk(puller);
        gc_plan_finish(&puller->plan, &puller->current->chunk.job);
    }

    struct gc_job *job = &puller->current->chunk.job;
    *got = gc_min(size, job->out_size);
    memcpy(buffer, job->out, *got);
    job->out += *got;
    job->out_size -= *got;
    return GC_OK;
}

static void destroy_puller(struct gc_source *source)
{
    struct puller *puller = (struct puller *)source;

    while (puller->taken < puller->begun)
        take_chunk(puller);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        gc_chunk_release(&puller->chunker, &puller->slots[i].chunk);
    free(puller);
}

gc_status gc_transfer_as_source(struct gc_source **source, const struct gc_transfer *transfer)
{
    struct puller *puller = calloc(1, sizeof *puller);

    if (!puller)
        return gc_fail_memory();
    puller->source =
        (struct gc_source){.read = pull, .destroy = destroy_puller, .name = transfer->input->name};
    puller->transfer = *transfer;
    puller->workers = gc_engine_workers(transfer->engine);

    gc_status status = gc_plan_make(&puller->plan, &puller->transfer);
    if (status != GC_OK) {
        free(puller);
        return status;
    }
    gc_chunker_init(&puller->chunker, &puller->plan);
    *source = &puller->source;
    return GC_OK;
}
