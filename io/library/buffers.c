/* Sealing and opening a whole message in host memory. */
#include <stdlib.h>
#include <string.h>

#include "io/convert/filters.h"
#include "io/file/memory.h"
#include "io/library/keyring.h"
#include "kernels/base/numbers.h"
#include "kernels/library/library.h"
#include "pinned/secret.h"

#define NAME "the message"

struct buffer {
    size_t room;
    _Alignas(max_align_t) uint8_t bytes[];
};

static uint8_t *allocate(size_t room)
{
    struct buffer *buffer = room < SIZE_MAX / 2 ? malloc(sizeof *buffer + room) : NULL;

    if (buffer)
        buffer->room = room;
    return buffer ? buffer->bytes : NULL;
}

void gpucrypt_free(void *bytes)
{
    if (!bytes)
        return;
    struct buffer *buffer = (struct buffer *)((uint8_t *)bytes - offsetof(struct buffer, bytes));
    gc_wipe(bytes, buffer->room);
    free(buffer);
}

/* Makes *out, which holds the header, if there is one, and then the job's output. */
static gc_status run(void **out, size_t *out_size, struct gc_engine *engine, struct gc_job job,
                     const struct gc_header *header)
{
    uint8_t *bytes = *out = allocate(header->size + gc_job_output_size(&job));

    if (!bytes)
        return gc_fail_memory();
    job.out = header->size > 0 ? mempcpy(bytes, header->bytes, header->size) : bytes;
    gc_status status = gc_engine_spread(engine, &job);
    *out_size = header->size + job.out_size;
    return status;
}

/* Replaces *out with its armor. */
static gc_status armor(void **out, size_t *out_size, struct gc_engine *engine)
{
    size_t room = *out_size / 2 * 3 + 128; /* 65 characters for 48 bytes, and two marker lines */
    uint8_t *binary = *out;
    struct gc_memory_sink memory;

    *out = allocate(room);
    struct gc_sink *sink = gc_memory_sink_open(&memory, *out, room, NAME);
    gc_status status =
        *out ? gc_filters_push_encoders(&sink, GC_FILTER_ARMOR, gc_engine_workers(engine))
             : gc_fail_memory();
    if (status == GC_OK)
        status = sink->write(sink, binary, *out_size);
    if (status == GC_OK)
        status = gc_sink_finish(sink);
    gc_sink_destroy(sink);
    gpucrypt_free(binary);
    *out_size = memory.size;
    return status;
}

static gc_status begin(struct gc_job *job, void **out, size_t *out_size, const void *in,
                       size_t size)
{
    *job = (struct gc_job){.last = true, .in = in ? in : (const void *)"", .in_size = size};
    if (out)
        *out = NULL;
    return !out || !out_size || (!in && size > 0) ? gc_fail_null() : GC_OK;
}

static gpucrypt_status end(void **out, struct gc_key *key, gc_status status)
{
    gc_key_destroy(key);
    if (status != GC_OK && out) {
        gpucrypt_free(*out);
        *out = NULL;
    }
    return gc_public_status(status);
}

gpucrypt_status gpucrypt_seal(void **out, size_t *out_size, gpucrypt_engine *engine,
                              gpucrypt_keyring *keyring, const void *in, size_t size,
                              unsigned flags)
{
    struct gc_keyed_format keyed;
    struct gc_header header = {0};
    struct gc_job job;

    gc_status status = begin(&job, out, out_size, in, size);
    if (status == GC_OK && flags & ~GPUCRYPT_ARMOR)
        status = gc_fail(GC_ERR_ARGUMENT, "the only flag for a buffer is GPUCRYPT_ARMOR");
    if (status == GC_OK)
        status = gc_keyed_format_choose(&keyed, engine, keyring, GC_ENCRYPT);
    if (status == GC_OK && flags & GPUCRYPT_ARMOR && keyed.format != &gc_age_format)
        status = gc_fail(GC_ERR_ARGUMENT, "armor does not go with a GCM key");
    if (status == GC_OK)
        status = keyed.format->write_header(&job.key, &header, keyed.params);
    if (status == GC_OK)
        status = run(out, out_size, engine->host, job, &header);
    if (status == GC_OK && flags & GPUCRYPT_ARMOR)
        status = armor(out, out_size, engine->host);
    free(header.bytes);
    return end(out, job.key, status);
}

/* Narrows the job's input from the whole message to its payload, which may have to be decoded. */
static gc_status find_payload(struct gc_job *job, uint8_t **decoded,
                              const struct gc_keyed_format *keyed)
{
    struct gc_memory_source memory;
    struct gc_source *source = gc_memory_source_open(&memory, job->in, job->in_size, NAME);

    gc_status status =
        keyed->format->read_header(&job->key, &(struct gc_header){0}, &source, keyed->params);
    if (status == GC_OK && source == &memory.source) {
        job->in = memory.next - gc_source_peeked(source);
        job->in_size = memory.left + gc_source_peeked(source);
    } else if (status == GC_OK) {
        job->in = *decoded = malloc(job->in_size);
        status = *decoded ? gc_source_read(source, *decoded, job->in_size, &job->in_size)
                          : gc_fail_memory();
    }
    gc_source_destroy(source);
    return status;
}

gpucrypt_status gpucrypt_open(void **out, size_t *out_size, gpucrypt_engine *engine,
                              gpucrypt_keyring *keyring, const void *in, size_t size)
{
    struct gc_keyed_format keyed;
    uint8_t *decoded = NULL;
    struct gc_job job;

    gc_status status = begin(&job, out, out_size, in, size);
    if (status == GC_OK)
        status = gc_keyed_format_choose(&keyed, engine, keyring, GC_DECRYPT);
    if (status == GC_OK)
        status = find_payload(&job, &decoded, &keyed);
    if (status == GC_OK)
        status = run(out, out_size, engine->host, job, &(struct gc_header){0});
    free(decoded);
    return end(out, job.key, status);
}
