/*
 * The mmap pipeline. Workers take chunks straight from the mapped input to the mapped output, and
 * release the pages behind them. Writers to one file take turns on its lock, but page faults do
 * not, which is why this is the fastest way. The files are mapped a window at a time, since page
 * tables would otherwise grow with them.
 */
#include <stdlib.h>
#include <string.h>

#include "io/file/mapping.h"
#include "io/pipeline/plan.h"

#define WINDOW_SIZE (2 * GC_GIB)
#define USUAL_CHUNK_SIZE (2 * GC_MIB)
#define SWEEP_STEP (32 * GC_MIB)

struct result {
    enum { PENDING, PASSED, FAILED } state;
    uint64_t end; /* of the chunk's good output, counted from out_origin */
};

struct run {
    const struct gc_plan *plan;
    uint64_t in_origin;  /* where the stream starts in the input file */
    uint64_t out_origin; /* where the wanted output starts in the output file */
    uint64_t limit;      /* where reading ends in the stream */
    uint64_t reserved;

    size_t chunk_size;
    size_t lead; /* the first chunk is short by this, so that the rest fill whole output pages */
    uint64_t first_chunk; /* of the window */
    struct gc_mapping in, out;

    pthread_mutex_t lock;
    struct result *results; /* for each chunk of the window */
    uint64_t unconfirmed;   /* the first of those that the output has not been told of */
};

static uint64_t chunk_offset(const struct run *run, uint64_t index)
{
    return gc_min(run->plan->start + (index ? index * run->chunk_size - run->lead : 0), run->limit);
}

/* Where the wanted output for the stream from `offset` on goes, in the output file. */
static uint64_t destination(const struct run *run, uint64_t offset)
{
    const struct gc_plan *plan = run->plan;
    uint64_t at = gc_max(gc_plan_output_offset(plan, offset), plan->keep_from) - plan->keep_from;
    return run->out_origin + (offset < run->limit ? gc_min(at, run->reserved) : run->reserved);
}

static uint64_t destination_of_chunk(const struct run *run, uint64_t index)
{
    return index ? destination(run, chunk_offset(run, index)) : run->out_origin;
}

/* A chunk that a range cuts into goes through a buffer, and only its wanted part to the file. */
static gc_status transform(const struct run *run, struct gc_job *job, size_t room)
{
    const struct gc_plan *plan = run->plan;
    struct gc_pool *pool = gc_engine_pool(plan->transfer->engine);
    size_t needed = gc_plan_room(plan, job->in_size);
    uint64_t from = gc_plan_output_offset(plan, job->offset);
    uint8_t *place = job->out, *bounce = NULL;

    if (from < plan->keep_from || from + needed > plan->keep_to) {
        job->out = bounce = gc_pool_get(pool, needed);
        if (!bounce)
            return gc_fail_memory();
    }
    gc_status status = gc_plan_transform(plan, job);
    gc_plan_finish(plan, job);
    if (bounce)
        memcpy(place, job->out, gc_min(job->out_size, room));
    gc_pool_put(pool, bounce);
    return status;
}

/*
 * A page fault also maps neighbouring pages, which their own chunk may have released already. So
 * now and then the whole window is released, up to the first chunk that may still be in use.
 */
static void sweep_behind(const struct run *run, uint64_t index_in_window)
{
    uint64_t busy = 2 * (uint64_t)gc_workers_count(gc_engine_workers(run->plan->transfer->engine));
    uint64_t index = run->first_chunk + index_in_window - gc_min(index_in_window, busy);

    gc_mapping_release(&run->in, run->in.offset,
                       run->in_origin + chunk_offset(run, index) - run->in.offset);
    gc_mapping_release(&run->out, run->out.offset,
                       destination_of_chunk(run, index) - run->out.offset);
}

/* Chunks finish in any order, and only an unbroken run of them is good output. */
static void confirm(struct run *run, uint64_t index_in_window, struct result result)
{
    pthread_mutex_lock(&run->lock);
    run->results[index_in_window] = result;
    for (const struct result *next = &run->results[run->unconfirmed]; next->state != PENDING;
         next++) {
        gc_output_confirm(run->plan->transfer->output, next->end);
        if (next->state == FAILED)
            break;
        run->unconfirmed++;
    }
    pthread_mutex_unlock(&run->lock);
}

static gc_status run_chunk(void *context, uint64_t index_in_window)
{
    struct run *run = context;
    const struct gc_plan *plan = run->plan;
    uint64_t index = run->first_chunk + index_in_window;
    uint64_t offset = chunk_offset(run, index), next = chunk_offset(run, index + 1);
    uint64_t to = destination_of_chunk(run, index);
    size_t room = destination_of_chunk(run, index + 1) - to;
    size_t before = plan->framing->feeds_back && offset > 0 ? plan->framing->in_unit : 0;
    uint64_t from = run->in_origin + offset - before;

    struct gc_job job = {.key = plan->transfer->key,
                         .offset = offset,
                         .last = next == plan->end,
                         .in = gc_mapping_at(&run->in, from + before),
                         .in_size = next - offset,
                         .out = gc_mapping_at(&run->out, to)};
    gc_status status = gc_mapping_populate(&run->in, from, before + job.in_size);
    if (status == GC_OK)
        status = gc_mapping_populate(&run->out, to, room);
    if (status != GC_OK)
        return status;

    gc_mapping_guard(&run->in, &run->out);
    memcpy(job.previous, job.in - before, before);
    status = transform(run, &job, room);
    gc_mapping_guard(NULL, NULL);
    if (run->in.lost || run->out.lost)
        return gc_mapping_check(run->in.lost ? &run->in : &run->out);

    gc_mapping_release(&run->in, from, before + job.in_size);
    gc_mapping_release(&run->out, to, room);
    if (offset / SWEEP_STEP != next / SWEEP_STEP)
        sweep_behind(run, index_in_window);
    confirm(
        run, index_in_window,
        (struct result){status == GC_OK ? PASSED : FAILED, to + job.out_size - run->out_origin});
    return status == GC_OK ? gc_output_settle(plan->transfer->output, to, room) : status;
}

/* Populates one byte of each mapping, to learn before any work whether that is supported. */
static gc_status map_window(struct run *run, uint64_t count)
{
    const struct gc_transfer *transfer = run->plan->transfer;
    uint64_t first = run->first_chunk, offset = chunk_offset(run, first);
    uint64_t from = run->in_origin + offset - gc_min(offset, GC_MAX_IV_SIZE);
    uint64_t to = destination_of_chunk(run, first);
    size_t in_size = run->in_origin + chunk_offset(run, first + count) - from;
    size_t out_size = destination_of_chunk(run, first + count) - to;

    gc_status status =
        gc_mapping_open(&run->in, transfer->input->name, transfer->input->fd, from, in_size, false);
    if (status == GC_OK)
        status = gc_mapping_open(&run->out, transfer->output->name, transfer->output->mapped_fd, to,
                                 out_size, true);
    if (status == GC_OK)
        status = gc_mapping_populate(&run->in, from, gc_min(in_size, 1));
    return status == GC_OK ? gc_mapping_populate(&run->out, to, gc_min(out_size, 1)) : status;
}

static gc_status run_window(struct run *run, uint64_t count)
{
    if (!run->plan->framing->chained)
        return gc_workers_spread(gc_engine_workers(run->plan->transfer->engine), count, run_chunk,
                                 run);
    gc_status status = GC_OK;
    for (uint64_t i = 0; status == GC_OK && i < count; i++)
        status = run_chunk(run, i);
    return status;
}

static gc_status run_windows(struct run *run, bool *started)
{
    uint64_t chunks = gc_max(gc_units(gc_plan_size(run->plan) + run->lead, run->chunk_size), 1);
    uint64_t per_window = gc_units(WINDOW_SIZE, run->chunk_size);
    gc_status status = GC_OK;

    for (; status == GC_OK && run->first_chunk < chunks; run->first_chunk += per_window) {
        uint64_t count = gc_min(per_window, chunks - run->first_chunk);
        run->results = calloc(count + 1, sizeof *run->results); /* the last stays pending */
        run->unconfirmed = 0;
        status = run->results ? map_window(run, count) : gc_fail_memory();
        if (status == GC_OK) {
            *started = true;
            status = run_window(run, count);
        }
        gc_mapping_close(&run->in);
        gc_mapping_close(&run->out);
        free(run->results);
    }
    return status;
}

static void lay_out(struct run *run)
{
    const struct gc_plan *plan = run->plan;
    const struct gc_transfer *transfer = plan->transfer;
    uint64_t size = gc_plan_size(plan);
    size_t unit = plan->framing->in_unit;
    unsigned threads = gc_workers_count(gc_engine_workers(transfer->engine));

    run->chunk_size =
        gc_plan_chunk_size(plan, USUAL_CHUNK_SIZE, gc_plan_thread_share(plan), threads);
    run->in_origin = gc_input_position(transfer->input) - plan->start;
    run->out_origin = transfer->output->mapped_offset;
    run->limit = plan->start + size;
    if (unit == plan->framing->out_unit && run->out_origin % unit == 0)
        run->lead = run->out_origin % run->chunk_size;

    uint64_t most = gc_plan_output_offset(plan, plan->start) + gc_plan_room(plan, size);
    run->reserved = gc_max(gc_min(most, plan->keep_to), plan->keep_from) - plan->keep_from;
}

gc_status gc_run_mapped(const struct gc_plan *plan, bool *started)
{
    const struct gc_transfer *transfer = plan->transfer;
    struct run run = {.plan = plan, .lock = PTHREAD_MUTEX_INITIALIZER};

    if (!transfer->may_map)
        return gc_fail(GC_ERR_UNSUPPORTED, "the mmap pipeline needs a handler for SIGBUS");
    if (!gc_input_is_seekable(transfer->input))
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "%s: the mmap pipeline needs an input that is a regular file, not encoded "
                       "or compressed",
                       transfer->input->name);
    if (gc_input_grows_when_mapped(transfer->input))
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "%s: the mmap pipeline would fill the holes of a sparse file on tmpfs",
                       transfer->input->name);
    if (!transfer->output)
        return gc_fail(GC_ERR_UNSUPPORTED, "the mmap pipeline needs an output, and there is none");
    if (!gc_output_begin_mapping(transfer->output))
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "%s: the mmap pipeline needs an output that is a regular file, not encoded "
                       "or compressed; a redirect must be readable, at its end, not appending "
                       "and not on FUSE",
                       transfer->output->name);

    lay_out(&run);
    gc_status status = gc_output_reserve(transfer->output, run.reserved);
    *started = status != GC_OK && status != GC_ERR_UNSUPPORTED; /* a full disk is full for all */
    if (status == GC_OK)
        status = run_windows(&run, started);
    if (status == GC_OK)
        status = gc_input_seek(transfer->input, run.in_origin + run.limit);
    if (*started)
        return gc_output_end_mapping(transfer->output, status);

    /* Another pipeline may take over only from a clean output. */
    gc_status ending = gc_output_end_mapping(transfer->output, GC_OK);
    *started = ending != GC_OK;
    return *started ? ending : status;
}
