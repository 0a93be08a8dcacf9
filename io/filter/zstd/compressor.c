/*
 * Frames go through in rounds. A task reads and compresses each round, with the help of any free
 * workers, while the caller adds parts and writes the oldest rounds. A round is one frame, so that
 * no thread waits for another, except for a GPU, which needs several at once.
 */
#include "io/filter/zstd/compressor.h"

#include <stdlib.h>

#include "io/filter/zstd/seek_table.h"

#define PIPE_PART_SIZE GC_MIB
enum { MAX_FRAMES_IN_FLIGHT = 128 };

/* Workers wait for a GPU, so each has a round of its own, and a few more await writing. */
enum { GPU_ROUND_FRAMES = 4, SPARE_GPU_ROUNDS = 4, MAX_GPU_ROUNDS = 16 };

struct position {
    struct gc_part *part;
    uint64_t offset; /* within the part; it may be the part's end */
};

struct round {
    struct gc_task task;
    const struct gc_compressor *compressor; /* of which a task reads only what never changes */
    struct position starts[GC_MAX_FRAMES_AT_ONCE], end;
    struct gc_frames frames;
    struct gc_buffer in, out;
    uint8_t *pinned_in, *pinned_out; /* for a GPU, in place of those */
    struct gc_outcome outcome;
    atomic_bool is_done;
};

struct gc_compressor {
    struct gc_compressor_options options;
    struct gc_workers *workers;
    struct gc_pool *pool; /* of the GPU that compresses, or NULL */
    struct gc_seek_table table;

    struct gc_part empty, *first, *last; /* the chain starts with `empty` */
    struct position next;                /* the first byte that is in no round */
    uint64_t waiting;                    /* the bytes from there on */

    size_t round_size, round_count;
    size_t frames_per_write; /* the least that is worth spreading over the workers */
    uint64_t begun, written; /* rounds */
    struct round **rounds;
};

gc_status gc_compressor_create(struct gc_compressor **compressor,
                               const struct gc_compressor_options *options)
{
    struct gc_compressor *made = *compressor = calloc(1, sizeof *made);

    if (!made)
        return gc_fail_memory();
    made->options = *options;
    made->workers = gc_engine_workers(options->engine);
    made->first = made->last = made->next.part = &made->empty;

    size_t in_flight = gc_min(2 * (size_t)options->threads, MAX_FRAMES_IN_FLIGHT);
    made->frames_per_write = gc_min(in_flight / 2, GC_MAX_FRAMES_AT_ONCE);
    made->round_size = GC_FRAME_SIZE;
    made->round_count = in_flight + made->frames_per_write;

    const struct gc_device *gpu = gc_frames_gpu(options->engine, options->level);
    if (gpu) {
        made->pool = gpu->pool;
        made->round_size *= gc_min(options->threads, GPU_ROUND_FRAMES);
        made->round_count = gc_min(options->threads + SPARE_GPU_ROUNDS, MAX_GPU_ROUNDS);
    }
    made->rounds = calloc(made->round_count, sizeof(struct round *));
    return made->rounds ? gc_zstd_load() : gc_fail_memory();
}

static void destroy_parts_before(struct gc_compressor *compressor, const struct gc_part *kept)
{
    while (compressor->first != kept) {
        struct gc_part *part = compressor->first;
        compressor->first = part->next;
        if (part->destroy)
            part->destroy(part);
    }
}

static struct round *oldest(const struct gc_compressor *compressor)
{
    return compressor->rounds[compressor->written % compressor->round_count];
}

static struct round *wait_for_oldest(struct gc_compressor *compressor)
{
    struct round *round = oldest(compressor);

    compressor->written++;
    gc_workers_wait(compressor->workers, &round->task);
    return round;
}

void gc_compressor_destroy(struct gc_compressor *compressor)
{
    if (!compressor)
        return;
    while (compressor->written < compressor->begun)
        wait_for_oldest(compressor);
    destroy_parts_before(compressor, NULL);
    for (size_t i = 0; compressor->rounds && i < compressor->round_count && compressor->rounds[i];
         i++) {
        gc_pool_put(compressor->pool, compressor->rounds[i]->pinned_out);
        gc_buffer_free(&compressor->rounds[i]->in);
        gc_buffer_free(&compressor->rounds[i]->out);
        free(compressor->rounds[i]);
    }
    free(compressor->rounds);
    gc_seek_table_clear(&compressor->table);
    free(compressor);
}

/* Moves past `size` bytes, and reads them unless `buffer` is NULL. It looks at no later part. */
static gc_status advance(struct position *at, uint8_t *buffer, size_t size)
{
    gc_status status = GC_OK;

    for (size_t done = 0; status == GC_OK && done < size;) {
        while (at->offset == at->part->size)
            *at = (struct position){at->part->next, 0};

        size_t step = gc_min(size - done, at->part->size - at->offset);
        if (buffer)
            status = at->part->read(at->part, buffer + done, step, at->offset);
        at->offset += step;
        done += step;
    }
    return status;
}

static gc_status read_frame(void *context, uint64_t index)
{
    struct round *round = context;

    return advance(&round->starts[index], (uint8_t *)round->frames.each[index].in,
                   round->frames.each[index].in_size);
}

/* A GPU copies pinned frames directly. The two sizes are equal, so that the pool can swap them. */
static gc_status pin_buffers(struct round *round)
{
    const struct gc_compressor *compressor = round->compressor;
    size_t size = compressor->round_size / GC_FRAME_SIZE * GC_MAX_STORED_FRAME_SIZE;

    round->pinned_in = gc_pool_get(compressor->pool, size);
    if (!round->pinned_out)
        round->pinned_out = gc_pool_get(compressor->pool, size);
    return round->pinned_in && round->pinned_out ? GC_OK : gc_fail_memory();
}

/* Gives the frames their memory. All but the last have the size of the first. */
static gc_status place_frames(struct round *round)
{
    struct gc_frames *frames = &round->frames;
    size_t size = frames->each->in_size, room = ZSTD_COMPRESSBOUND(size);
    bool pins = round->compressor->pool && size == GC_FRAME_SIZE;

    gc_status status =
        pins ? pin_buffers(round) : gc_buffer_reserve(&round->in, frames->count * size);
    if (status == GC_OK && !pins)
        status = gc_buffer_reserve(&round->out, frames->count * room);
    for (size_t i = 0; status == GC_OK && i < frames->count; i++) {
        frames->each[i].in = (pins ? round->pinned_in : round->in.data) + i * size;
        frames->each[i].out = (pins ? round->pinned_out : round->out.data) + i * room;
    }
    return status;
}

static void run_round(void *context)
{
    struct round *round = context;
    const struct gc_compressor *compressor = round->compressor;

    gc_status status = place_frames(round);
    if (status == GC_OK)
        status = gc_workers_spread(compressor->workers, round->frames.count, read_frame, round);
    if (status == GC_OK)
        status = gc_frames_compress(compressor->options.engine, &round->frames,
                                    compressor->options.level);
    gc_pool_put(compressor->pool, round->pinned_in);
    round->pinned_in = NULL;
    gc_outcome_save(&round->outcome, status);
    round->is_done = true;
}

static gc_status retire_round(struct gc_compressor *compressor, const struct round *round)
{
    const struct gc_compressor_options *options = &compressor->options;
    gc_status status = gc_outcome_restore(&round->outcome);

    destroy_parts_before(compressor, round->end.part);
    for (size_t i = 0; status == GC_OK && i < round->frames.count; i++) {
        const struct gc_frame *frame = &round->frames.each[i];
        status = gc_seek_table_add(&compressor->table,
                                   (struct gc_seek_point){frame->out_size, frame->in_size});
        if (options->meter)
            options->meter->done += frame->in_size;
    }
    return status;
}

/* Where writing is the slower step, rounds pile up, and a longer write has more threads. */
static gc_status write_rounds(struct gc_compressor *compressor)
{
    struct gc_frame frames[GC_MAX_FRAMES_PER_WRITE];
    size_t count = 0, least = compressor->frames_per_write;

    while (compressor->written < compressor->begun &&
           (count < least || (oldest(compressor)->is_done &&
                              count + oldest(compressor)->frames.count <= 2 * least))) {
        const struct round *round = wait_for_oldest(compressor);
        gc_status status = retire_round(compressor, round);
        if (status != GC_OK)
            return status;
        memcpy(frames + count, round->frames.each, round->frames.count * sizeof *frames);
        count += round->frames.count;
    }
    return compressor->options.write(compressor->options.context, frames, count);
}

/* Gives the next `size` bytes to a free round. No data at all makes one empty frame. */
static gc_status prepare_round(struct gc_compressor *compressor, struct round **made, size_t size)
{
    struct round **slot = &compressor->rounds[compressor->begun % compressor->round_count];
    gc_status status = GC_OK;

    if (!*slot && !(*slot = calloc(1, sizeof **slot)))
        return gc_fail_memory();
    struct round *round = *made = *slot;
    round->task = (struct gc_task){.run = run_round, .context = round};
    round->compressor = compressor;
    round->is_done = false;
    round->frames.count = gc_max(gc_units(size, GC_FRAME_SIZE), 1);

    for (size_t i = 0; status == GC_OK && i < round->frames.count; i++) {
        round->frames.each[i].in_size = gc_min(size - i * GC_FRAME_SIZE, GC_FRAME_SIZE);
        round->starts[i] = compressor->next;
        status = advance(&compressor->next, NULL, round->frames.each[i].in_size);
    }
    round->end = compressor->next;
    compressor->waiting -= size;
    return status;
}

static gc_status begin_round(struct gc_compressor *compressor, size_t size)
{
    gc_status status = GC_OK;
    struct round *round;

    if (compressor->begun - compressor->written == compressor->round_count)
        status = write_rounds(compressor);
    if (status == GC_OK)
        status = prepare_round(compressor, &round, size);
    if (status != GC_OK)
        return status;
    gc_workers_submit(compressor->workers, &round->task);
    compressor->begun++;
    return GC_OK;
}

gc_status gc_compressor_add(struct gc_compressor *compressor, struct gc_part *part)
{
    gc_status status = GC_OK;

    part->next = NULL;
    compressor->last = compressor->last->next = part;
    compressor->waiting += part->size;
    while (status == GC_OK && compressor->waiting > compressor->round_size)
        status = begin_round(compressor, compressor->round_size);
    return status;
}

/* An only round runs on the caller, so that a small file needs no thread. */
static gc_status write_last_rounds(struct gc_compressor *compressor)
{
    const struct gc_compressor_options *options = &compressor->options;
    struct round *round;
    gc_status status;

    if (compressor->begun == 0) {
        if ((status = prepare_round(compressor, &round, compressor->waiting)) != GC_OK)
            return status;
        run_round(round);
        if ((status = retire_round(compressor, round)) != GC_OK)
            return status;
        return options->write(options->context, round->frames.each, round->frames.count);
    }
    status = begin_round(compressor, compressor->waiting);
    while (status == GC_OK && compressor->written < compressor->begun)
        status = write_rounds(compressor);
    return status;
}

gc_status gc_compressor_finish(struct gc_compressor *compressor, const struct gc_buffer *skippable)
{
    struct gc_buffer table = {0};

    gc_status status = write_last_rounds(compressor);
    if (status == GC_OK && skippable->size > 0)
        status = gc_seek_table_add(&compressor->table, (struct gc_seek_point){skippable->size, 0});
    if (status == GC_OK)
        status = gc_seek_table_encode(&compressor->table, &table);
    if (status == GC_OK) {
        const struct gc_frame frames[] = {{.out = skippable->data, .out_size = skippable->size},
                                          {.out = table.data, .out_size = table.size}};
        status = compressor->options.write(compressor->options.context, frames, GC_COUNT(frames));
    }
    gc_buffer_free(&table);
    return status;
}

/* An input as parts */

struct input_part {
    struct gc_part part;
    const struct gc_input *input; /* if it is seekable; otherwise the data is in `bytes` */
    uint64_t start;
    uint8_t bytes[];
};

static gc_status read_input_part(struct gc_part *part, uint8_t *buffer, size_t size,
                                 uint64_t offset)
{
    const struct input_part *self = (struct input_part *)part;

    if (!self->input) {
        memcpy(buffer, self->bytes + offset, size);
        return GC_OK;
    }
    gc_status status = gc_input_read_at(self->input, buffer, size, self->start + offset);
    return status == GC_OK && offset + size == part->size ? gc_input_check_size(self->input)
                                                          : status;
}

static void free_part(struct gc_part *part)
{
    free(part);
}

gc_status gc_compressor_add_input(struct gc_compressor *compressor, struct gc_input *input)
{
    bool seekable = gc_input_is_seekable(input);
    size_t room = seekable ? 0 : PIPE_PART_SIZE, got = 0;
    gc_status status;

    do {
        struct input_part *next = malloc(sizeof *next + room);
        if (!next)
            return gc_fail_memory();
        *next = (struct input_part){.part = {.read = read_input_part, .destroy = free_part}};
        if (seekable) {
            next->input = input;
            next->start = gc_input_position(input);
            next->part.size = gc_input_remaining(input);
            if (compressor->options.meter)
                compressor->options.meter->total += next->part.size;
            status = gc_input_seek(input, UINT64_MAX);
        } else {
            status = gc_source_read(input->source, next->bytes, room, &got);
            next->part.size = got;
        }
        if (status == GC_OK)
            status = gc_compressor_add(compressor, &next->part);
        else
            free(next);
    } while (status == GC_OK && got == PIPE_PART_SIZE);
    return status;
}
