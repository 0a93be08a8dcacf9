/* gpucrypt_reader: the checks of a public call, around io/convert/reader.h. */
#include "io/convert/reader.h"

#include <stdlib.h>
#include <string.h>

#include "io/library/keyring.h"
#include "kernels/library/library.h"

struct gpucrypt_reader {
    gpucrypt_engine *engine;
    struct gc_input input;
    struct gc_reader inner;
    char path[];
};

static void destroy(gpucrypt_reader *reader)
{
    gc_reader_close(&reader->inner);
    gc_input_close(&reader->input);
    free(reader);
}

gpucrypt_status gpucrypt_reader_open(gpucrypt_reader **reader, gpucrypt_engine *engine,
                                     gpucrypt_keyring *keyring, const char *path)
{
    struct gc_keyed_format keyed;

    if (reader)
        *reader = NULL;
    gc_status status = reader && path ? gc_keyed_format_choose(&keyed, engine, keyring, GC_DECRYPT)
                                      : gc_fail_null();
    if (status != GC_OK)
        return gc_public_status(status);
    gpucrypt_reader *made = calloc(1, sizeof *made + strlen(path) + 1);
    if (!made)
        return gc_public_status(gc_fail_memory());

    made->engine = engine;
    memcpy(made->path, path, strlen(path) + 1);
    status = gc_input_open_plain_path(&made->input, made->path);
    if (status == GC_OK)
        status =
            gc_reader_open(&made->inner, engine->host, &made->input, keyed.format, keyed.params);
    if (status == GC_OK)
        *reader = made;
    else
        destroy(made);
    return gc_public_status(status);
}

void gpucrypt_reader_close(gpucrypt_reader *reader)
{
    if (reader && !gc_public_is_inherited(reader->engine))
        destroy(reader);
}

uint64_t gpucrypt_reader_size(const gpucrypt_reader *reader)
{
    return reader ? reader->inner.size : 0;
}

static gc_status check(const gpucrypt_reader *reader, const gpucrypt_range *ranges, size_t count)
{
    if (!reader || (!ranges && count > 0))
        return gc_fail_null();
    for (size_t i = 0; i < count; i++)
        if (!ranges[i].memory && ranges[i].size > 0)
            return gc_fail_null();
    return gc_public_check_process(reader->engine);
}

gpucrypt_status gpucrypt_reader_read(gpucrypt_reader *reader, const gpucrypt_range *ranges,
                                     size_t count)
{
    gc_status status = check(reader, ranges, count);

    if (status == GC_OK)
        status = gc_reader_read(&reader->inner, ranges, count, NULL);
    return gc_public_status(status);
}

gpucrypt_status gpucrypt_reader_read_cuda(gpucrypt_reader *reader, const gpucrypt_range *ranges,
                                          size_t count, void *stream)
{
    struct gc_cuda_place place = {0};
    gc_status status = check(reader, ranges, count);

    for (size_t i = 0; status == GC_OK && i < count; i++)
        status =
            gc_public_locate(&place, reader->engine, "a range", ranges[i].memory, ranges[i].size);
    if (status == GC_OK)
        status = gc_public_follow_stream(&place, reader->inner.key, stream);
    if (status == GC_OK)
        status = gc_reader_read(&reader->inner, ranges, count, place.device);
    return gc_public_status(status);
}
