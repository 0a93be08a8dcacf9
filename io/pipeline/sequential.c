/* The sequential pipeline: one thread reads, transforms and writes. */
#include "io/pipeline/chunker.h"

gc_status gc_run_sequential(const struct gc_plan *plan)
{
    const struct gc_transfer *transfer = plan->transfer;
    struct gc_chunker chunker;
    struct gc_chunk chunk = {0};
    struct gc_outcome transformed;

    gc_chunker_init(&chunker, plan);
    gc_status status = gc_input_use_stdio(transfer->input);
    if (status == GC_OK && transfer->output)
        status = gc_output_use_stdio(transfer->output);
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
