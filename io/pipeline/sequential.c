/* The sequential pipeline: one thread reads, transforms and writes. */
#include "io/pipeline/chunker.h"

/* Opening and closing a FILE takes a lock of the whole process, which a small file cannot afford.
 */
static gc_status use_stdio(const struct gc_plan *plan)
{
    const struct gc_transfer *transfer = plan->transfer;

    if (gc_plan_size(plan) <= gc_plan_thread_share(plan))
        return GC_OK;
    gc_status status = gc_input_use_stdio(transfer->input);
    return status == GC_OK && transfer->output ? gc_output_use_stdio(transfer->output) : status;
}

gc_status gc_run_sequential(const struct gc_plan *plan)
{
    struct gc_chunker chunker;
    struct gc_chunk chunk = {0};
    struct gc_outcome transformed;

    gc_chunker_init(&chunker, plan);
    gc_status status = use_stdio(plan);
    if (status == GC_OK)
        status = gc_chunk_acquire(&chunker, &chunk);

    while (status == GC_OK && !chunker.done) {
        gc_chunker_next(&chunker, &chunk);
        gc_outcome_save(&transformed, gc_plan_transform(plan, &chunk.job));
        status = gc_plan_write(plan, &chunk.job);
        if (status == GC_OK)
            status = gc_outcome_restore(&transformed);
    }
    gc_chunk_release(&chunker, &chunk);
    return status == GC_OK ? gc_outcome_restore(&chunker.outcome) : status;
}
