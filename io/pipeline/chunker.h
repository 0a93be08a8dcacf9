/* Cuts a stream into jobs. It reads one byte ahead, since a job must know if it is the last. */
#ifndef GC_CHUNKER_H
#define GC_CHUNKER_H

#include "io/pipeline/plan.h"

/* One job, and the buffer from the engine's pool that holds its input and output. */
struct gc_chunk {
    struct gc_job job;
    uint8_t *buffer;
};

struct gc_chunker {
    const struct gc_plan *plan;
    size_t size; /* of a full job */
    uint64_t offset;
    uint8_t previous[GC_MAX_IV_SIZE];
    const uint8_t *ahead; /* still in the last chunk's buffer, past its job's input */
    size_t ahead_size;
    bool done;
    struct gc_outcome outcome; /* once done: whether the input ended well */
};

void gc_chunker_init(struct gc_chunker *chunker, const struct gc_plan *plan);

GC_CHECKED gc_status gc_chunk_acquire(const struct gc_chunker *chunker, struct gc_chunk *chunk);

/* A zeroed chunk is harmless. */
void gc_chunk_release(const struct gc_chunker *chunker, struct gc_chunk *chunk);

/*
 * Reads the next job, which may be empty; call it until `done`. The chunk before must still be
 * acquired. A pipe that falls idle gives a short job, so that a slow stream keeps flowing.
 */
void gc_chunker_next(struct gc_chunker *chunker, struct gc_chunk *chunk);

/*
 * For a seekable input, the same in two steps, so that many threads can read at once: laying out
 * the next job, and reading it. A job that cannot be read is emptied. The input does not move.
 */
void gc_chunker_lay_out(struct gc_chunker *chunker, struct gc_chunk *chunk);
GC_CHECKED gc_status gc_chunk_read(const struct gc_plan *plan, struct gc_chunk *chunk);

#endif
