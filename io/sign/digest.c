/*
 * Hashes files, a window at a time. The workers read the small ones into one buffer, which is then
 * a batch. A hash is serial, so a larger file is hashed by the thread that reads it.
 */
#include "io/sign/files.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "io/tree/entry.h"
#include "kernels/base/numbers.h"
#include "kernels/hash/columns.h"
#include "kernels/job/operation.h"

enum { SMALL_SIZE = 32 << 10, WINDOW_SIZE = 64 << 20, READ_SIZE = 128 << 10 };

struct window {
    struct gc_signing *run;
    enum gc_hash hash;
    size_t count;
    atomic_size_t next;
    struct gc_file *files[GC_SIGN_WINDOW];
    uint64_t offsets[GC_SIGN_WINDOW + 1]; /* in `data`; a large file has no bytes there */
    bool is_batched[GC_SIGN_WINDOW], passed[GC_SIGN_WINDOW];
    uint8_t digests[GC_SIGN_WINDOW * GC_MAX_DIGEST_SIZE];
    uint8_t *data;
};

static gc_status hash_stream(struct gc_file *file, struct gc_input *input, struct gc_meter *meter)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    uint8_t *buffer = malloc(READ_SIZE);
    bool hashed = context && EVP_DigestInit_ex(context, gc_hash_method(file->hash), NULL);
    gc_status status = buffer ? GC_OK : gc_fail_memory();

    for (size_t got = READ_SIZE; status == GC_OK && hashed && got == READ_SIZE;
         meter->done += got) {
        status = gc_source_read(input->source, buffer, READ_SIZE, &got);
        hashed = EVP_DigestUpdate(context, buffer, got);
    }
    if (status == GC_OK && !(hashed && EVP_DigestFinal_ex(context, file->digest, NULL)))
        status = gc_fail_libcrypto("cannot hash %s", file->path);
    free(buffer);
    EVP_MD_CTX_free(context);
    return status;
}

static gc_status read_input(struct window *window, size_t i, struct gc_input *input)
{
    struct gc_meter *meter = window->run->meter;
    size_t room = window->offsets[i + 1] - window->offsets[i];

    window->is_batched[i] = gc_input_is_seekable(input) && gc_input_remaining(input) == room;
    if (!window->is_batched[i])
        return hash_stream(window->files[i], input, meter);
    meter->done += room;
    return gc_input_read_at(input, window->data + window->offsets[i], room, 0);
}

static gc_status read_file(struct window *window, size_t i, struct gc_entry_opener *opener)
{
    const struct gc_file *file = window->files[i];
    struct gc_entry entry = {
        .id = file->id, .size = file->size, .modified = file->modified, .followed = file->followed};
    struct gc_input input = {0};

    entry.length = (uint16_t)(stpcpy(entry.path, file->path) - entry.path);
    gc_status status = gc_entry_open(opener, &entry, &input);
    if (status == GC_OK)
        status = read_input(window, i, &input);
    if (status == GC_OK)
        status = gc_input_check_size(&input);
    gc_input_close(&input);
    return status;
}

static gc_status read_files(void *context, uint64_t thread)
{
    struct window *window = context;
    struct gc_entry_opener opener = {0};

    (void)thread;
    for (size_t i; (i = window->next++) < window->count;)
        window->files[i]->skipped = !gc_signing_check(window->run, read_file(window, i, &opener));
    gc_entry_opener_release(&opener);
    return GC_OK;
}

static gc_status hash_window(struct window *window)
{
    struct gc_engine *engine = window->run->engine;
    struct gc_workers *workers = gc_engine_workers(engine);
    size_t threads =
        gc_min(gc_min(gc_workers_count(workers), gc_descriptor_budget(2)), window->count);
    size_t size = window->offsets[window->count];
    size_t digest_size = (size_t)EVP_MD_get_size(gc_hash_method(window->hash));
    struct gc_batch batch = {
        window->hash == GC_SHA512 ? &gc_operation_sha512 : &gc_operation_sha256,
        window->count,
        window->passed,
        .columns = {[GC_HASH_MESSAGE] = {window->data, size, .offsets = window->offsets},
                    [GC_HASH_DIGEST] = {.data = window->digests, .size = digest_size}},
    };

    window->next = 0;
    gc_status status = gc_workers_spread(workers, threads, read_files, window);
    if (status == GC_OK)
        status = gc_engine_run_batch(engine, &batch);
    for (size_t i = 0; status == GC_OK && i < window->count; i++)
        if (window->is_batched[i] && !window->files[i]->skipped)
            memcpy(window->files[i]->digest, window->digests + i * digest_size, digest_size);
    window->count = 0;
    return status;
}

static size_t room_for(const struct gc_file *file)
{
    return file->size <= SMALL_SIZE ? file->size : 0;
}

/* Takes those of the files that use the window's hash. */
static gc_status hash_all(struct window *window, struct gc_file *files, size_t count)
{
    gc_status status = GC_OK;

    for (struct gc_file *file = files; status == GC_OK && file < files + count; file++) {
        if (file->skipped || file->hash != window->hash)
            continue;
        size_t end = window->offsets[window->count] + room_for(file);
        window->files[window->count++] = file;
        window->offsets[window->count] = end;
        if (window->count == GC_SIGN_WINDOW || end > WINDOW_SIZE - SMALL_SIZE)
            status = hash_window(window);
    }
    return status == GC_OK && window->count > 0 ? hash_window(window) : status;
}

gc_status gc_files_digest(struct gc_signing *run, struct gc_file *files, size_t count)
{
    struct window *window = calloc(1, sizeof *window);
    size_t room = 1;

    if (!window)
        return gc_fail_memory();
    for (size_t i = 0; i < count; i++)
        room += files[i].skipped ? 0 : room_for(&files[i]);
    window->run = run;
    window->data = calloc(gc_min(room, WINDOW_SIZE), 1);

    gc_status status = window->data ? GC_OK : gc_fail_memory();
    for (window->hash = 0; status == GC_OK && window->hash < GC_HASHES; window->hash++)
        status = hash_all(window, files, count);
    free(window->data);
    free(window);
    return status;
}
