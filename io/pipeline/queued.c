/*
 * The queue pipeline. Four threads pass chunks round a loop; the writer is the caller.
 *
 *   maker -> [empty] -> reader -> [read] -> processor -> [begun] -> writer
 *               ^---------------------------------------------------'
 *
 * The processor hands each chunk to the workers and passes it on at once, so many are in flight,
 * and the writer waits for each in turn. One thread cannot read a file as fast as many encrypt it,
 * so the workers read a seekable input themselves, and the reader only lays out their chunks.
 */
#include <stdlib.h>

#include "io/pipeline/chunker.h"
#include "io/pipeline/queue.h"
#include "kernels/cpu/verify.h"

#define MEMORY_BUDGET (128 * GC_MIB)

struct slot {
    struct gc_chunk chunk;
    struct gc_task task;
    const struct loop *loop;
    struct gc_outcome outcome;
};

struct loop {
    struct gc_queue empty, read, begun;
    const struct gc_plan *plan;
    struct gc_workers *workers; /* NULL if the chunks must run in order, on the processor */
    bool workers_read;
    struct gc_chunker chunker;
    struct slot *slots;
    size_t slot_count;
    struct gc_outcome making;
};

/* Pinning is slow, so it has a thread of its own. If only some buffers fit, those suffice. */
static void *make(void *context)
{
    struct loop *loop = context;
    for (size_t i = 0; i < loop->slot_count; i++) {
        gc_status status = gc_chunk_acquire(&loop->chunker, &loop->slots[i].chunk);
        if (status != GC_OK && i == 0) {
            gc_outcome_save(&loop->making, status);
            gc_queue_close(&loop->empty);
        }
        if (status != GC_OK || !gc_queue_push(&loop->empty, &loop->slots[i]))
            break;
    }
    return NULL;
}

static void stop_reading(struct loop *loop)
{
    gc_queue_close(&loop->empty);
    gc_queue_close(&loop->read);
}

static void *read_chunks(void *context)
{
    struct loop *loop = context;
    for (struct slot *slot; !loop->chunker.done && (slot = gc_queue_pop(&loop->empty)) != NULL;) {
        (loop->workers_read ? gc_chunker_lay_out : gc_chunker_next)(&loop->chunker, &slot->chunk);
        if (!gc_queue_push(&loop->read, slot))
            break;
    }
    stop_reading(loop);
    return NULL;
}

/* Data that nobody gets need not be decrypted. A failure is left for the transform to explain. */
static bool tags_pass(const struct gc_plan *plan, const struct gc_job *job)
{
    size_t unit = plan->framing->in_unit;

    if (job->last || !gc_key_cipher(job->key)->aead || gc_key_direction(job->key) != GC_DECRYPT ||
        gc_engine_device(plan->transfer->engine)->backend != &gc_cpu_backend)
        return false;
    for (size_t at = 0; at < job->in_size; at += unit) {
        struct gc_job chunk = gc_job_slice(job, at, unit);
        if (gc_cpu_verify_chunk(&chunk) != GC_OK)
            return false;
    }
    return true;
}

static void transform(void *context)
{
    struct slot *slot = context;
    const struct gc_plan *plan = slot->loop->plan;
    struct gc_job *job = &slot->chunk.job;

    gc_status status = slot->loop->workers_read ? gc_chunk_read(plan, &slot->chunk) : GC_OK;
    if (status == GC_OK && !(!plan->transfer->output && tags_pass(plan, job)))
        status = gc_plan_transform(plan, job);
    gc_outcome_save(&slot->outcome, status);
}

static void *process(void *context)
{
    struct loop *loop = context;
    for (struct slot *slot; (slot = gc_queue_pop(&loop->read)) != NULL;) {
        slot->loop = loop;
        slot->task = (struct gc_task){.run = transform, .context = slot};
        if (loop->workers)
            gc_workers_submit(loop->workers, &slot->task);
        else
            transform(slot);
        gc_queue_push(&loop->begun, slot);
    }
    gc_queue_close(&loop->begun);
    return NULL;
}

/* After a failure it writes no more, but still waits for every chunk that is in flight. */
static void write_chunks(struct loop *loop, struct gc_outcome *outcome)
{
    for (struct slot *slot; (slot = gc_queue_pop(&loop->begun)) != NULL;) {
        if (loop->workers)
            gc_workers_wait(loop->workers, &slot->task);
        if (outcome->status != GC_OK)
            continue;

        gc_status status = gc_plan_write(loop->plan, &slot->chunk.job);
        gc_outcome_save(outcome, status == GC_OK ? gc_outcome_restore(&slot->outcome) : status);
        if (outcome->status == GC_OK) {
            gc_queue_push(&loop->empty, slot);
        } else {
            stop_reading(loop);
            gc_input_cancel(loop->plan->transfer->input);
        }
    }
}

static size_t count_slots(const struct loop *loop)
{
    size_t in_flight = loop->workers ? gc_workers_count(loop->workers) : 1;
    size_t affordable = gc_max(MEMORY_BUDGET / (2 * loop->chunker.size), 2);
    uint64_t useful = gc_plan_size(loop->plan) / loop->chunker.size + 1;
    return gc_min(gc_min(in_flight + 4, GC_QUEUE_MAX_CAPACITY), gc_min(affordable, useful));
}

static gc_status run_threads(struct loop *loop, bool *started)
{
    /* The reader starts last, so that the input is untouched if a thread cannot be had. */
    static void *(*const roles[])(void *) = {make, process, read_chunks};
    pthread_t threads[GC_COUNT(roles)];
    struct gc_outcome outcome = {0};
    size_t running = 0;

    while (running < GC_COUNT(roles) && outcome.status == GC_OK) {
        gc_outcome_save(&outcome, gc_thread_start(&threads[running], roles[running], loop));
        running += outcome.status == GC_OK;
    }
    *started = outcome.status == GC_OK;
    if (*started)
        write_chunks(loop, &outcome);
    else
        gc_outcome_save(&outcome, gc_fail(outcome.status, "%s: %s",
                                          loop->plan->transfer->input->name, outcome.text));
    stop_reading(loop);
    while (running > 0)
        pthread_join(threads[--running], NULL);

    if (loop->making.status != GC_OK) {
        *started = false;
        return gc_outcome_restore(&loop->making);
    }
    return gc_outcome_restore(outcome.status != GC_OK ? &outcome : &loop->chunker.outcome);
}

gc_status gc_run_queued(const struct gc_plan *plan, bool *started)
{
    struct gc_input *input = plan->transfer->input;
    struct loop loop = {.plan = plan};

    if (!plan->framing->chained)
        loop.workers = gc_engine_workers(plan->transfer->engine);
    loop.workers_read = loop.workers && gc_input_is_seekable(input);
    gc_chunker_init(&loop.chunker, plan);
    loop.slot_count = count_slots(&loop);
    loop.slots = calloc(loop.slot_count, sizeof *loop.slots);
    if (!loop.slots)
        return gc_fail_memory();
    gc_queue_init(&loop.empty, loop.slot_count);
    gc_queue_init(&loop.read, loop.slot_count);
    gc_queue_init(&loop.begun, loop.slot_count);

    gc_status status = run_threads(&loop, started);
    for (size_t i = 0; i < loop.slot_count; i++)
        gc_chunk_release(&loop.chunker, &loop.slots[i].chunk);
    free(loop.slots);
    if (status == GC_OK && loop.workers_read)
        return gc_input_seek(input, gc_input_position(input) + gc_plan_size(plan));
    return status;
}
