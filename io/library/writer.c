/* gpucrypt_writer: the checks of a public call, around io/convert/writer.h. */
#include "io/convert/writer.h"

#include <stdlib.h>
#include <string.h>

#include "io/library/keyring.h"
#include "kernels/library/library.h"

struct gpucrypt_writer {
    gpucrypt_engine *engine;
    enum { OPEN, FAILED, COMMITTED } state;
    struct gc_output output;
    struct gc_writer inner;
    char path[];
};

static gc_status choose_sync(enum gc_sync *sync, unsigned flags)
{
    if (flags != 0 && flags != GPUCRYPT_SYNC && flags != GPUCRYPT_NOSYNC)
        return gc_fail(GC_ERR_ARGUMENT,
                       "a writer's flag is GPUCRYPT_SYNC, GPUCRYPT_NOSYNC or none");
    *sync = flags == 0 ? GC_SYNC_REPLACED : flags == GPUCRYPT_SYNC ? GC_SYNC_ALWAYS : GC_SYNC_NEVER;
    return GC_OK;
}

static void destroy(gpucrypt_writer *writer)
{
    gc_writer_close(&writer->inner);
    gc_output_release(&writer->output);
    free(writer);
}

gpucrypt_status gpucrypt_writer_open(gpucrypt_writer **writer, gpucrypt_engine *engine,
                                     gpucrypt_keyring *keyring, const char *path, unsigned flags)
{
    struct gc_output_options options = {.plain_path = true};
    struct gc_keyed_format keyed;

    if (writer)
        *writer = NULL;
    gc_status status = writer && path ? gc_keyed_format_choose(&keyed, engine, keyring, GC_ENCRYPT)
                                      : gc_fail_null();
    if (status == GC_OK)
        status = choose_sync(&options.sync, flags);
    if (status != GC_OK)
        return gc_public_status(status);
    gpucrypt_writer *made = calloc(1, sizeof *made + strlen(path) + 1);
    if (!made)
        return gc_public_status(gc_fail_memory());

    made->engine = engine;
    memcpy(made->path, path, strlen(path) + 1);
    options.guarded = gc_keyring_files(keyring, &options.guarded_count);
    status = gc_output_open(&made->output, made->path, &options);
    if (status == GC_OK)
        status =
            gc_writer_open(&made->inner, engine->host, &made->output, keyed.format, keyed.params);
    if (status == GC_OK)
        *writer = made;
    else
        destroy(made);
    return gc_public_status(status);
}

/* After fork(), the temporary file is still the parent's. */
void gpucrypt_writer_close(gpucrypt_writer *writer)
{
    if (writer && !gc_public_is_inherited(writer->engine))
        destroy(writer);
}

/* Leaves the writer failed, until a write has succeeded. */
static gc_status begin(gpucrypt_writer *writer, const gpucrypt_span *spans, size_t count)
{
    gc_status status = writer ? gc_public_check_process(writer->engine) : gc_fail_null();

    if (status != GC_OK)
        return status;
    if (writer->state != OPEN)
        return gc_fail(GC_ERR_ARGUMENT, "%s: %s", writer->path,
                       writer->state == FAILED ? "an earlier write has failed"
                                               : "it is committed already");
    writer->state = FAILED;
    for (size_t i = 0; i < count; i++)
        if (!spans || (!spans[i].memory && spans[i].size > 0))
            return gc_fail_null();
    return GC_OK;
}

static gc_status append(gpucrypt_writer *writer, const gpucrypt_span *spans, size_t count,
                        struct gc_device *device)
{
    gc_status status = gc_writer_write(&writer->inner, spans, count, device);

    if (status == GC_OK)
        writer->state = OPEN;
    return status;
}

gpucrypt_status gpucrypt_writer_write(gpucrypt_writer *writer, const gpucrypt_span *spans,
                                      size_t count)
{
    gc_status status = begin(writer, spans, count);

    return gc_public_status(status == GC_OK ? append(writer, spans, count, NULL) : status);
}

gpucrypt_status gpucrypt_writer_write_cuda(gpucrypt_writer *writer, const gpucrypt_span *spans,
                                           size_t count, void *stream)
{
    struct gc_cuda_place place = {0};
    gc_status status = begin(writer, spans, count);

    for (size_t i = 0; status == GC_OK && i < count; i++)
        status = gc_public_locate(&place, writer->engine, "a span", spans[i].memory, spans[i].size);
    if (status == GC_OK)
        status = gc_public_follow_stream(&place, writer->inner.key, stream);
    return gc_public_status(status == GC_OK ? append(writer, spans, count, place.device) : status);
}

gpucrypt_status gpucrypt_writer_commit(gpucrypt_writer *writer)
{
    gc_status status = begin(writer, NULL, 0);

    if (status == GC_OK)
        status = gc_writer_finish(&writer->inner);
    if (status == GC_OK && (status = gc_output_commit(&writer->output)) == GC_OK)
        writer->state = COMMITTED;
    return gc_public_status(status);
}
