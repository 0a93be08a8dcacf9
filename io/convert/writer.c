#include "io/convert/writer.h"

#include <stdlib.h>
#include <string.h>

#include "io/file/extent.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

#define MAX_EXTENT_SIZE GC_GIB /* bounds the page tables of its mapping */

static const struct gc_aead *aead_of(const struct gc_writer *writer)
{
    return gc_key_cipher(writer->key)->aead;
}

/* Where the chunk that starts at a plaintext offset lies in the payload. */
static uint64_t payload_offset(const struct gc_writer *writer, uint64_t offset)
{
    const struct gc_framing *framing = gc_key_framing(writer->key);
    return offset / framing->in_unit * framing->out_unit;
}

gc_status gc_writer_attach(struct gc_writer *writer, struct gc_engine *engine,
                           struct gc_output *output, struct gc_key *key)
{
    *writer = (struct gc_writer){.output = output, .engine = engine, .key = key};
    writer->host_tail = gc_secret_alloc(aead_of(writer)->chunking.chunk_size);
    return writer->host_tail ? GC_OK : gc_fail_memory();
}

void gc_writer_detach(struct gc_writer *writer)
{
    (void)gc_device_job_release(&writer->device_tail, GC_OK); /* its data is being discarded */
    gc_secret_free(writer->host_tail);
}

gc_status gc_writer_open(struct gc_writer *writer, struct gc_engine *engine,
                         struct gc_output *output, const struct gc_format *format,
                         const void *params)
{
    struct gc_header header = {0};

    gc_status status = format->write_header(&writer->key, &header, params);
    if (status == GC_OK)
        status = output->sink->write(output->sink, header.bytes, header.size);
    free(header.bytes);
    return status == GC_OK ? gc_writer_attach(writer, engine, output, writer->key) : status;
}

void gc_writer_close(struct gc_writer *writer)
{
    gc_writer_detach(writer);
    gc_key_destroy(writer->key);
}

/* Whole chunks */

struct appending {
    struct gc_writer *writer;
    struct gc_extent extent;
};

static gc_status store(struct appending *appending, const struct gc_job *job, const uint8_t *chunks)
{
    const struct gc_writer *writer = appending->writer;
    return gc_extent_fill(&appending->extent, payload_offset(writer, job->offset - writer->sealed),
                          chunks, job->out_size);
}

static void gather_on_host(uint8_t *plaintext, struct gc_window *window)
{
    for (struct gc_piece piece; gc_window_next_piece(window, &piece);)
        memcpy(plaintext + piece.at, (uint8_t *)piece.memory + piece.skip, piece.size);
}

static gc_status gather_on_device(struct gc_device_job *job, struct gc_window *window)
{
    gc_status status = GC_OK;

    for (struct gc_piece piece; status == GC_OK && gc_window_next_piece(window, &piece);)
        status = gc_device_job_copy_in(job, piece);
    return status;
}

struct sealing {
    struct gc_engine *engine;
    struct gc_job job;
};

static gc_status seal_into(void *context, uint8_t *out)
{
    struct sealing *sealing = context;

    sealing->job.out = out;
    return gc_engine_run(sealing->engine, &sealing->job);
}

static gc_status seal_on_host(void *context, struct gc_window *window)
{
    struct appending *appending = context;
    const struct gc_writer *writer = appending->writer;
    struct gc_pool *pool = gc_engine_pool(writer->engine);
    size_t room = payload_offset(writer, window->size);
    struct sealing sealing = {writer->engine,
                              {.key = writer->key,
                               .offset = window->offset,
                               .in = gc_window_memory(window),
                               .in_size = window->size}};
    gc_status status;

    uint8_t *buffer = gc_pool_get(pool, sealing.job.in ? room : 2 * room);
    if (!buffer)
        return gc_fail_memory();
    if (!sealing.job.in) {
        gather_on_host(buffer + room, window);
        sealing.job.in = buffer + room;
    }
    if (writer->may_map && appending->extent.mapping.base)
        status = gc_extent_make(&appending->extent,
                                payload_offset(writer, window->offset - writer->sealed), room,
                                seal_into, &sealing);
    else if ((status = seal_into(&sealing, buffer)) == GC_OK)
        status = store(appending, &sealing.job, buffer);
    gc_pool_put(pool, buffer);
    return status;
}

static gc_status seal_on_device(void *context, struct gc_window *window)
{
    const struct appending *appending = context;
    struct gc_device_job *job = &window->device_job;

    job->job = (struct gc_job){
        .key = appending->writer->key, .offset = window->offset, .in_size = window->size};
    gc_status status = gather_on_device(job, window);
    return status == GC_OK ? gc_device_job_seal(job) : status;
}

static gc_status store_from_device(void *context, struct gc_window *window)
{
    return store(context, &window->device_job.job, window->device_job.ciphertext);
}

static void abandon(void *context)
{
    gc_extent_abandon(&((struct appending *)context)->extent);
}

static gc_status write_chunks(struct gc_writer *writer, struct gc_ranges ranges, uint64_t size,
                              struct gc_device *device)
{
    struct appending appending = {.writer = writer};
    struct gc_windows windows = {.ranges = ranges,
                                 .from = writer->sealed,
                                 .to = writer->sealed + size,
                                 .aead = aead_of(writer),
                                 .device = device,
                                 .start = device ? seal_on_device : seal_on_host,
                                 .finish = store_from_device,
                                 .failed = abandon,
                                 .context = &appending};

    gc_status status =
        gc_extent_begin(&appending.extent, writer->output, payload_offset(writer, size));
    if (status == GC_OK)
        status = gc_windows_run(&windows, gc_engine_workers(writer->engine));
    writer->sealed += size;
    return gc_extent_end(&appending.extent, status);
}

/* The tail */

static gc_status upload_tail(struct gc_writer *writer, size_t from, size_t to)
{
    struct gc_piece piece = {writer->host_tail, from, from, to - from};
    return piece.size > 0 ? gc_device_job_upload(&writer->device_tail, piece) : GC_OK;
}

/* Adds whatever the ranges have within the tail's chunk. The tail held `held` bytes before. */
static gc_status extend_tail(struct gc_writer *writer, struct gc_ranges ranges, size_t held,
                             struct gc_device *device)
{
    const struct gc_aead *aead = aead_of(writer);
    struct gc_device_job *tail = &writer->device_tail;
    struct gc_window window = {.offset = writer->sealed,
                               .size =
                                   gc_min(writer->size - writer->sealed, aead->chunking.chunk_size),
                               .ranges = ranges};
    gc_status status = GC_OK;

    if (window.size == held)
        return GC_OK;
    if (!device) {
        gather_on_host(writer->host_tail, &window);
        return tail->ciphertext ? upload_tail(writer, held, window.size) : GC_OK;
    }
    size_t room = gc_aead_payload_size(aead, aead->chunking.chunk_size); /* if it is the last */
    if (!tail->ciphertext && (status = gc_device_job_reserve(tail, device, room)) == GC_OK)
        status = upload_tail(writer, 0, held);
    if (status == GC_OK)
        status = gather_on_device(tail, &window);
    return status == GC_OK ? gc_device_job_finish(tail) : gc_device_job_release(tail, status);
}

static gc_status write_device_tail(struct gc_writer *writer, struct gc_job job)
{
    struct gc_device_job *tail = &writer->device_tail;
    struct gc_sink *sink = writer->output->sink;

    tail->job = job;
    gc_status status = gc_device_job_seal(tail);
    if (status == GC_OK)
        status = gc_device_job_finish(tail);
    if (status == GC_OK)
        status = sink->write(sink, tail->ciphertext, tail->job.out_size);
    return gc_device_job_release(tail, status);
}

static gc_status write_host_tail(struct gc_writer *writer, struct gc_job job)
{
    struct gc_pool *pool = gc_engine_pool(writer->engine);
    struct gc_sink *sink = writer->output->sink;

    job.in = writer->host_tail;
    job.out = gc_pool_get(pool, gc_job_output_size(&job));
    gc_status status = job.out ? gc_engine_run(writer->engine, &job) : gc_fail_memory();
    if (status == GC_OK)
        status = sink->write(sink, job.out, job.out_size);
    gc_pool_put(pool, job.out);
    return status;
}

static gc_status write_tail(struct gc_writer *writer, size_t size, bool last)
{
    struct gc_job job = {
        .key = writer->key, .offset = writer->sealed, .last = last, .in_size = size};

    writer->sealed += size;
    return writer->device_tail.ciphertext ? write_device_tail(writer, job)
                                          : write_host_tail(writer, job);
}

/* Appending */

/* The ranges start at the writer's old size, and end at its new one. */
static gc_status append(struct gc_writer *writer, struct gc_ranges ranges, struct gc_device *device)
{
    size_t chunk = aead_of(writer)->chunking.chunk_size,
           held = ranges.first->offset - writer->sealed;
    uint64_t tail_start = gc_round_down(writer->size - 1, chunk);
    gc_status status = GC_OK;

    if (held > 0) {
        status = extend_tail(writer, ranges, held, device);
        if (status != GC_OK || writer->sealed == tail_start)
            return status;
        status = write_tail(writer, chunk, false);
    }
    while (status == GC_OK && writer->sealed < tail_start)
        status = write_chunks(writer, ranges, gc_min(tail_start - writer->sealed, MAX_EXTENT_SIZE),
                              device);
    return status == GC_OK ? extend_tail(writer, ranges, 0, device) : status;
}

gc_status gc_writer_write(struct gc_writer *writer, const gpucrypt_span *spans, size_t count,
                          struct gc_device *device)
{
    gpucrypt_range *ranges = calloc(count + 1, sizeof *ranges), *end = ranges;

    if (!ranges)
        return gc_fail_memory();
    for (size_t i = 0; i < count; i++) {
        if (spans[i].size > 0)
            *end++ = (gpucrypt_range){writer->size, spans[i].size, (void *)spans[i].memory};
        writer->size += spans[i].size;
    }
    gc_status status =
        end > ranges ? append(writer, (struct gc_ranges){ranges, end}, device) : GC_OK;
    free(ranges);
    return status;
}

gc_status gc_writer_finish(struct gc_writer *writer)
{
    return write_tail(writer, writer->size - writer->sealed, true);
}
