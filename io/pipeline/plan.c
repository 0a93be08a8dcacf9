#include "io/pipeline/plan.h"

#include <inttypes.h>
#include <string.h>

#include "io/pipeline/padding.h"
#include "pinned/secret.h"

static uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/* Skips to the unit that holds the range's start, or to the last one if the range lies beyond. */
static gc_status seek_start(struct gc_plan *plan)
{
    struct gc_input *input = plan->transfer->input;
    size_t unit = plan->framing->in_unit;
    uint64_t last_unit = plan->end > 0 ? (plan->end - 1) / unit : 0;

    plan->start = gc_min(plan->keep_from / plan->framing->out_unit, last_unit) * unit;
    if (plan->start == 0)
        return GC_OK;
    uint64_t position = gc_input_position(input) + plan->start;
    gc_status status = GC_OK;
    if (plan->framing->feeds_back)
        status = gc_input_read_at(input, plan->previous, unit, position - unit);
    return status == GC_OK ? gc_input_seek(input, position) : status;
}

gc_status gc_plan_make(struct gc_plan *plan, const struct gc_transfer *transfer)
{
    const struct gc_cipher *cipher = gc_key_cipher(transfer->key);
    const struct gc_framing *framing = gc_key_framing(transfer->key);
    const struct gc_range *range = transfer->range;
    bool seekable = gc_input_is_seekable(transfer->input);

    *plan = (struct gc_plan){
        .transfer = transfer,
        .framing = framing,
        .pad = transfer->pad && gc_cipher_pads(cipher),
        .stop = UINT64_MAX,
        .end = seekable ? gc_input_remaining(transfer->input) : UINT64_MAX,
        .keep_to = UINT64_MAX,
    };
    if (!range)
        return GC_OK;

    plan->keep_from = range->offset;
    plan->keep_to = range->offset + gc_min(range->length, UINT64_MAX - range->offset);
    gc_status status = seekable && !framing->chained ? seek_start(plan) : GC_OK;

    /* Only the padding or the final chunk shows a wrong key or a cut, so read a pipe to its end. */
    uint64_t stop =
        saturating_multiply(gc_units(plan->keep_to, framing->out_unit), framing->in_unit);
    if (seekable || !(plan->pad || cipher->aead))
        plan->stop = gc_max(stop, plan->start + framing->in_unit);
    return status;
}

uint64_t gc_plan_size(const struct gc_plan *plan)
{
    return plan->end == UINT64_MAX ? UINT64_MAX : gc_min(plan->stop, plan->end) - plan->start;
}

size_t gc_plan_thread_share(const struct gc_plan *plan)
{
    bool slow = gc_cipher_is_slow(gc_key_cipher(plan->transfer->key));
    return slow && !plan->framing->chained ? 64 * GC_KIB : GC_MIB;
}

/* The sequential pipeline waits for a whole chunk, so on a pipe a small one bounds the delay. */
static bool allows_tiny_chunks(const struct gc_plan *plan)
{
    return plan->transfer->allows_tiny_chunks ||
           (plan->transfer->pipeline == GC_PIPELINE_SEQUENTIAL && plan->end == UINT64_MAX);
}

size_t gc_plan_chunk_size(const struct gc_plan *plan, size_t usual, size_t least, unsigned count)
{
    while (usual > least && gc_plan_size(plan) / usual < count)
        usual /= 2;

    size_t wanted = plan->transfer->chunk_size ? plan->transfer->chunk_size : usual;
    if (!allows_tiny_chunks(plan))
        wanted = gc_max(wanted, GC_MIN_CHUNK_SIZE);
    size_t size = gc_min(gc_min(wanted, GC_MAX_CHUNK_SIZE), gc_plan_size(plan));
    return gc_round_up(gc_max(size, 1), plan->framing->in_unit);
}

uint64_t gc_plan_output_offset(const struct gc_plan *plan, uint64_t offset)
{
    if (plan->transfer->next_key)
        return offset;
    return offset / plan->framing->in_unit * plan->framing->out_unit;
}

uint64_t gc_plan_room(const struct gc_plan *plan, uint64_t size)
{
    const struct gc_key *key = plan->transfer->key;
    if (plan->transfer->next_key)
        return size;
    if (plan->pad && gc_key_direction(key) == GC_ENCRYPT)
        return gc_round_up(size + 1, plan->framing->in_unit);
    return gc_key_output_size(key, size);
}

static gc_status add_last_block(const struct gc_plan *plan, struct gc_job *job)
{
    uint8_t block[GC_MAX_IV_SIZE];
    size_t block_size = plan->framing->in_unit;
    struct gc_job tail = gc_job_slice(job, job->out_size, block_size);

    memcpy(block, tail.in, tail.in_size);
    gc_padding_add(block, block_size, tail.in_size);
    tail.in = block;
    tail.in_size = block_size;
    gc_status status = gc_engine_run(plan->transfer->engine, &tail);
    job->out_size += tail.out_size;
    gc_wipe(block, sizeof block);
    return status;
}

static gc_status remove_padding(const struct gc_plan *plan, struct gc_job *job)
{
    size_t block_size = plan->framing->in_unit;
    if (job->out_size == 0)
        return gc_fail(GC_ERR_LENGTH, "bad decrypt: there is no ciphertext");

    size_t padding = gc_padding_size(job->out + job->out_size - block_size, block_size);
    job->out_size -= padding ? padding : block_size;
    return padding ? GC_OK : gc_fail(GC_ERR_PADDING, "bad decrypt: the padding is wrong");
}

/* The end of an ECB or CBC stream. */
static gc_status transform_last(const struct gc_plan *plan, struct gc_job *job)
{
    size_t block_size = plan->framing->in_unit;
    bool encrypt = gc_key_direction(job->key) == GC_ENCRYPT;
    struct gc_job blocks = gc_job_slice(job, 0, gc_round_down(job->in_size, block_size));

    gc_status status = gc_engine_run(plan->transfer->engine, &blocks);
    job->out_size = blocks.out_size;
    if (status != GC_OK)
        return status;
    if (plan->pad && encrypt)
        return add_last_block(plan, job);
    if (blocks.in_size < job->in_size)
        return gc_fail(GC_ERR_LENGTH,
                       "bad %s: the length, %" PRIu64 ", is not a multiple of the %zu-byte block",
                       encrypt ? "encrypt" : "decrypt", job->offset + job->in_size, block_size);
    return plan->pad ? remove_padding(plan, job) : GC_OK;
}

/*
 * A full chunk also fails if it is authentic but the stream ends elsewhere than its nonce says. Its
 * plaintext is then added to the good output, as age does. The job has failed all the same.
 */
static void release_misplaced_chunk(const struct gc_plan *plan, struct gc_job *job)
{
    const struct gc_aead *aead = gc_key_cipher(job->key)->aead;
    size_t unit = plan->framing->in_unit;
    struct gc_outcome failure;

    if (!aead || aead->chunking.final_rule != GC_FINAL_MARKED)
        return;
    struct gc_job chunk = gc_job_slice(job, job->out_size / plan->framing->out_unit * unit, unit);
    chunk.last = !chunk.last;
    gc_outcome_save(&failure, GC_ERR_AUTH);
    if (chunk.in_size == unit && gc_engine_run(plan->transfer->engine, &chunk) == GC_OK)
        job->out_size += chunk.out_size;
    gc_explain("%s%s", failure.text,
               chunk.out_size == 0 ? ""
               : chunk.last        ? ": it is the final one, but more data follows"
                                   : ": the file is cut short after it");
}

static gc_status apply_key(const struct gc_plan *plan, struct gc_job *job)
{
    gc_status status = job->last && gc_cipher_pads(gc_key_cipher(job->key))
                           ? transform_last(plan, job)
                           : gc_engine_run(plan->transfer->engine, job);
    if (status == GC_ERR_AUTH)
        release_misplaced_chunk(plan, job);
    if (status != GC_OK)
        gc_explain("%s: %s", plan->transfer->input->name, gc_failure());
    return status;
}

/* The plaintext stays in a buffer of the pool, since the job's output may be a mapped file. */
static gc_status apply_both_keys(const struct gc_plan *plan, struct gc_job *job)
{
    struct gc_pool *pool = gc_engine_pool(plan->transfer->engine);
    struct gc_job opening = *job;

    opening.out = gc_pool_get(pool, gc_max(job->in_size, 1));
    gc_status status = opening.out ? apply_key(plan, &opening) : gc_fail_memory();

    struct gc_job sealing = {.key = plan->transfer->next_key,
                             .offset = gc_units(job->offset, plan->framing->in_unit) *
                                       plan->framing->out_unit,
                             .last = job->last,
                             .in = opening.out,
                             .in_size = opening.out_size,
                             .out = job->out};
    if (status == GC_OK)
        status = apply_key(plan, &sealing);
    job->out_size = sealing.out_size;
    gc_pool_put(pool, opening.out);
    return status;
}

gc_status gc_plan_transform(const struct gc_plan *plan, struct gc_job *job)
{
    return plan->transfer->next_key ? apply_both_keys(plan, job) : apply_key(plan, job);
}

void gc_plan_finish(const struct gc_plan *plan, struct gc_job *job)
{
    uint64_t from = gc_plan_output_offset(plan, job->offset), to = from + job->out_size;
    uint64_t kept_from = gc_min(gc_max(from, plan->keep_from), to);
    uint64_t kept_to = gc_max(gc_min(to, plan->keep_to), kept_from);

    job->out += kept_from - from;
    job->out_size = kept_to - kept_from;
    if (plan->transfer->meter)
        plan->transfer->meter->done += job->in_size;
}

gc_status gc_plan_write(const struct gc_plan *plan, struct gc_job *job)
{
    struct gc_output *output = plan->transfer->output;
    gc_plan_finish(plan, job);
    return output && job->out_size > 0 ? output->sink->write(output->sink, job->out, job->out_size)
                                       : GC_OK;
}
