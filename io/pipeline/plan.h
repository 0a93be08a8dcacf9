/* What the pipelines share: the part of the stream to cover, and the steps for each chunk. */
#ifndef GC_PLAN_H
#define GC_PLAN_H

#include "io/pipeline/transfer.h"

/* Offsets count from the start of the cipher's stream, so they leave out any header. */
struct gc_plan {
    const struct gc_transfer *transfer;
    const struct gc_framing *framing;
    bool pad;

    uint64_t start; /* where reading begins */
    uint64_t stop;  /* where reading may end; UINT64_MAX for the end of the input */
    uint64_t end;   /* of the input; UINT64_MAX if it is not known */
    uint8_t previous[GC_MAX_IV_SIZE]; /* the block before `start` */

    uint64_t keep_from, keep_to; /* the part of the output that is wanted */
};

/* Moves a seekable input to the first block that the range needs. */
GC_CHECKED gc_status gc_plan_make(struct gc_plan *plan, const struct gc_transfer *transfer);

/* How much will be read; UINT64_MAX if that is not known. */
uint64_t gc_plan_size(const struct gc_plan *plan);

/* The least input worth a thread of its own, which can cost 0.2 ms to start and to end. */
size_t gc_plan_thread_share(const struct gc_plan *plan);

/*
 * The transfer's chunk size, in whole units and no more than the input needs. If it names none:
 * `usual`, halved down to `least` until the input makes `count` chunks.
 */
size_t gc_plan_chunk_size(const struct gc_plan *plan, size_t usual, size_t least, unsigned count);

/* Where the output for this input offset, a multiple of the unit, lies. */
uint64_t gc_plan_output_offset(const struct gc_plan *plan, uint64_t offset);

/* The most output that `size` bytes can give, padding included. */
uint64_t gc_plan_room(const struct gc_plan *plan, uint64_t size);

/* gc_engine_run(), and the padding if the job is the last. Even on failure, out_size is good. */
GC_CHECKED gc_status gc_plan_transform(const struct gc_plan *plan, struct gc_job *job);

/* Cuts a finished job's output down to the part that is wanted, and counts it as progress. */
void gc_plan_finish(const struct gc_plan *plan, struct gc_job *job);

/* The same, and then writes it. */
GC_CHECKED gc_status gc_plan_write(const struct gc_plan *plan, struct gc_job *job);

/* The pipelines. After a failure that has not set *started, another may take over. */
GC_CHECKED gc_status gc_run_sequential(const struct gc_plan *plan);
GC_CHECKED gc_status gc_run_queued(const struct gc_plan *plan, bool *started);
GC_CHECKED gc_status gc_run_mapped(const struct gc_plan *plan, bool *started);

#endif
