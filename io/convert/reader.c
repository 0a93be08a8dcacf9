#include "io/convert/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/file/memory.h"
#include "kernels/base/numbers.h"
#include "kernels/cpu/verify.h"

#define MAX_DECODED_SIZE (256 * GC_MIB)

static const struct gc_aead *aead_of(const struct gc_reader *reader)
{
    return gc_key_cipher(reader->key)->aead;
}

/* Reads the chunks that hold some plaintext, which starts a chunk, and describes them as a job. */
static gc_status read_job(struct gc_job *job, const struct gc_reader *reader, uint8_t *buffer,
                          uint64_t offset, size_t size)
{
    const struct gc_framing *framing = gc_key_framing(reader->key);
    uint64_t from = offset / framing->out_unit * framing->in_unit;
    uint64_t to = gc_min(from + gc_max(gc_units(size, framing->out_unit), 1) * framing->in_unit,
                         reader->payload_size);

    *job = (struct gc_job){.key = reader->key,
                           .offset = from,
                           .last = to == reader->payload_size,
                           .in = buffer,
                           .in_size = to - from};
    return gc_input_read_at(reader->input, buffer, job->in_size, reader->payload_start + from);
}

/* The text of a failed chunk does not name its file. */
static gc_status name_file(const struct gc_reader *reader, gc_status status)
{
    if (status == GC_ERR_AUTH)
        gc_explain("%s: %s", reader->input->name, gc_failure());
    return status;
}

static gc_status verify_size(struct gc_reader *reader)
{
    const struct gc_aead *aead = aead_of(reader);
    struct gc_job job;

    if (!gc_aead_plaintext_size(aead, &reader->size, reader->payload_size))
        return gc_fail(GC_ERR_AUTH, "no whole file has this length: it is cut short or damaged");
    uint8_t *chunk = malloc(gc_aead_stored_chunk_size(aead));
    if (!chunk)
        return gc_fail_memory();

    uint64_t last = (gc_aead_chunk_count(aead, reader->size) - 1) * aead->chunking.chunk_size;
    gc_status status = read_job(&job, reader, chunk, last, reader->size - last);
    if (status == GC_OK)
        status = gc_cpu_verify_chunk(&job);
    free(chunk);
    return status;
}

gc_status gc_reader_attach(struct gc_reader *reader, struct gc_engine *engine,
                           const struct gc_input *input, struct gc_key *key)
{
    *reader = (struct gc_reader){.input = input,
                                 .engine = engine,
                                 .key = key,
                                 .payload_start = gc_input_position(input),
                                 .payload_size = gc_input_remaining(input)};
    return name_file(reader, verify_size(reader));
}

gc_status gc_reader_open(struct gc_reader *reader, struct gc_engine *engine, struct gc_input *input,
                         const struct gc_format *format, const void *params)
{
    if (!gc_input_is_seekable(input))
        return gc_fail(GC_ERR_UNSUPPORTED, "%s is not a regular file, so ranges cannot be read",
                       input->name);
    gc_status status =
        format->read_header(&reader->key, &(struct gc_header){0}, &input->source, params);
    if (status == GC_OK && !gc_input_is_seekable(input))
        status = gc_input_decode_to_memory(input, MAX_DECODED_SIZE);
    return status == GC_OK ? gc_reader_attach(reader, engine, input, reader->key) : status;
}

void gc_reader_close(struct gc_reader *reader)
{
    gc_key_destroy(reader->key);
}

static gc_status open_on_host(void *context, struct gc_window *window)
{
    const struct gc_reader *reader = context;
    struct gc_pool *pool = gc_engine_pool(reader->engine);
    size_t room = gc_aead_payload_size(aead_of(reader), window->size);
    uint8_t *direct = gc_window_memory(window),
            *buffer = gc_pool_get(pool, direct ? room : 2 * room);
    struct gc_job job;

    if (!buffer)
        return gc_fail_memory();
    gc_status status = read_job(&job, reader, buffer, window->offset, window->size);
    job.out = direct ? direct : buffer + room;
    if (status == GC_OK)
        status = gc_engine_run(reader->engine, &job);
    for (struct gc_piece piece; status == GC_OK && !direct && gc_window_next_piece(window, &piece);)
        memcpy((uint8_t *)piece.memory + piece.skip, job.out + piece.at, piece.size);
    gc_pool_put(pool, buffer);
    return status;
}

static gc_status open_on_device(void *context, struct gc_window *window)
{
    struct gc_device_job *job = &window->device_job;

    gc_status status = read_job(&job->job, context, job->ciphertext, window->offset, window->size);
    if (status == GC_OK)
        status = gc_device_job_open(job);
    for (struct gc_piece piece; status == GC_OK && gc_window_next_piece(window, &piece);)
        status = gc_device_job_copy_out(job, piece);
    return status;
}

static int compare_offsets(const void *a, const void *b)
{
    uint64_t first = ((const gpucrypt_range *)a)->offset,
             second = ((const gpucrypt_range *)b)->offset;
    return (first > second) - (first < second);
}

gc_status gc_reader_read(const struct gc_reader *reader, const gpucrypt_range *ranges, size_t count,
                         struct gc_device *device)
{
    for (size_t i = 0; i < count; i++)
        if (ranges[i].offset > reader->size || ranges[i].size > reader->size - ranges[i].offset)
            return gc_fail(GC_ERR_ARGUMENT, "%s: range %zu runs past the end, at byte %" PRIu64,
                           reader->input->name, i, reader->size);

    gpucrypt_range *sorted = calloc(count + 1, sizeof *sorted), *end = sorted;
    if (!sorted)
        return gc_fail_memory();
    for (size_t i = 0; i < count; i++)
        if (ranges[i].size > 0)
            *end++ = ranges[i];
    qsort(sorted, (size_t)(end - sorted), sizeof *sorted, compare_offsets);

    struct gc_windows windows = {.ranges = {sorted, end},
                                 .to = reader->size,
                                 .aead = aead_of(reader),
                                 .device = device,
                                 .start = device ? open_on_device : open_on_host,
                                 .context = (void *)reader};
    gc_status status = gc_windows_run(&windows, gc_engine_workers(reader->engine));
    free(sorted);
    return name_file(reader, status);
}
