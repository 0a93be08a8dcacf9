#include "io/pipeline/transfer.h"

#include <string.h>

#include "io/pipeline/plan.h"

const char *const gc_pipeline_names[] = {"auto", "sequential", "queue", "mmap", NULL};

static gc_status try_last_unit(const struct gc_plan *plan, uint8_t *buffer, size_t before)
{
    const struct gc_transfer *transfer = plan->transfer;
    size_t unit = plan->framing->in_unit;
    uint64_t offset = plan->end > 0 ? gc_round_down(plan->end - 1, unit) : 0;
    struct gc_job job = {.key = transfer->key,
                         .offset = offset,
                         .last = true,
                         .in = buffer + before,
                         .in_size = plan->end - offset,
                         .out = buffer + before + unit};

    gc_status status = gc_input_read_at(transfer->input, buffer, before + job.in_size,
                                        gc_input_position(transfer->input) + offset - before);
    memcpy(job.previous, buffer, before);
    return status == GC_OK ? gc_plan_transform(plan, &job) : status;
}

gc_status gc_transfer_check_end(const struct gc_transfer *transfer)
{
    const struct gc_cipher *cipher = gc_key_cipher(transfer->key);
    if (gc_key_direction(transfer->key) != GC_DECRYPT || !gc_input_is_seekable(transfer->input) ||
        !(gc_cipher_pads(cipher) || cipher->aead))
        return GC_OK;

    struct gc_transfer whole = *transfer;
    struct gc_plan plan;
    whole.range = NULL;
    whole.next_key = NULL;
    gc_status status = gc_plan_make(&plan, &whole);
    if (status != GC_OK)
        return status;

    size_t unit = plan.framing->in_unit;
    size_t before = plan.framing->feeds_back && plan.end > unit ? unit : 0;
    struct gc_pool *pool = gc_engine_pool(transfer->engine);
    uint8_t *buffer = gc_pool_get(pool, before + 2 * unit);
    status = buffer ? try_last_unit(&plan, buffer, before) : gc_fail_memory();
    gc_pool_put(pool, buffer);
    return status;
}

static gc_status run_pipeline(const struct gc_plan *plan, enum gc_pipeline pipeline, bool *started)
{
    if (pipeline == GC_PIPELINE_MMAP)
        return gc_run_mapped(plan, started);
    if (pipeline == GC_PIPELINE_QUEUE)
        return gc_run_queued(plan, started);
    *started = true;
    return gc_run_sequential(plan);
}

/* Mapping and unmapping stall all threads, so the more transfers run, the higher the threshold. */
static bool suits_one_thread(const struct gc_plan *plan)
{
    return gc_plan_size(plan) <= gc_plan_thread_share(plan) * (1 + plan->transfer->neighbours);
}

/* Tries the pipelines from the fastest that could suit down to the one that needs least. */
static gc_status run_fastest(const struct gc_plan *plan, enum gc_pipeline *pipeline)
{
    bool started = false;

    *pipeline = plan->framing->chained ? GC_PIPELINE_QUEUE : GC_PIPELINE_MMAP;
    if (suits_one_thread(plan))
        *pipeline = GC_PIPELINE_SEQUENTIAL;
    for (;; --*pipeline) {
        gc_status status = run_pipeline(plan, *pipeline, &started);
        if (started)
            return status;
    }
}

gc_status gc_transfer_run(struct gc_transfer *transfer)
{
    struct gc_plan plan;
    bool started = false;

    /* A range stops short of the final chunk, which alone shows that a sealed file is whole. */
    bool sealed = gc_key_cipher(transfer->key)->aead != NULL;
    gc_status status = sealed && transfer->range ? gc_transfer_check_end(transfer) : GC_OK;
    if (status == GC_OK)
        status = gc_plan_make(&plan, transfer);
    if (status != GC_OK)
        return status;

    if (gc_plan_size(&plan) != UINT64_MAX) {
        if (!transfer->is_expected)
            gc_engine_expect(transfer->engine, gc_plan_size(&plan));
        if (transfer->meter)
            transfer->meter->total += gc_plan_size(&plan);
    }
    if (transfer->pipeline == GC_PIPELINE_AUTO)
        status = run_fastest(&plan, &transfer->pipeline);
    else
        status = run_pipeline(&plan, transfer->pipeline, &started);
    return status == GC_OK ? gc_input_check_size(transfer->input) : status;
}
