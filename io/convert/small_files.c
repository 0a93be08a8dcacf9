#include "io/convert/small_files.h"

#include <stdlib.h>
#include <string.h>

#include "io/pipeline/padding.h"
#include "kernels/operations/messages.h"
#include "kernels/operations/records.h"
#include "pinned/secret.h"

enum { MOST_FILES = 128, LARGEST_TEXT = 64 << 10, BUFFER_SIZE = 1 << 20 };
enum { GROWTH = 16 }; /* by a tag or by padding; each text also starts at a multiple of this */

/* Items of the cipher's sizes, one after another. */
struct keys {
    uint8_t secrets[MOST_FILES * GC_MAX_KEY_SIZE], ivs[MOST_FILES * GC_MAX_IV_SIZE];
};

struct gc_small_files {
    const struct gc_request *request;
    const struct gc_cipher *cipher; /* of the first file, and so of all */
    size_t count, used;

    struct keys *keys; /* in secret memory: the files' own, and those for next_params */
    uint8_t *in, *out; /* a text has the same place in both */
    uint32_t starts[MOST_FILES], sizes[MOST_FILES], tag_starts[MOST_FILES], tag_sizes[MOST_FILES];
    struct gc_small_file each[MOST_FILES];
};

struct gc_small_files *gc_small_files_create(const struct gc_request *request)
{
    struct gc_engine *engine = request->transfer.engine;

    if (!gc_engine_has_named_gpu(engine) || request->compression ||
        request->transfer.pipeline != GC_PIPELINE_AUTO)
        return NULL;
    struct gc_small_files *files = calloc(1, sizeof *files);
    if (!files)
        return NULL;
    files->request = request;
    files->keys = gc_secret_alloc((request->next_params ? 2 : 1) * sizeof *files->keys);
    files->in = gc_pool_get(gc_engine_pool(engine), BUFFER_SIZE);
    files->out = gc_pool_get(gc_engine_pool(engine), BUFFER_SIZE);
    if (files->keys && files->in && files->out)
        return files;
    gc_small_files_destroy(files);
    return NULL;
}

void gc_small_files_destroy(struct gc_small_files *files)
{
    if (!files)
        return;
    struct gc_pool *pool = gc_engine_pool(files->request->transfer.engine);
    gc_pool_put(pool, files->in);
    gc_pool_put(pool, files->out);
    gc_secret_free(files->keys);
    free(files);
}

/* NULL if the cipher has none. */
static const struct gc_operation *operation_of(const struct gc_cipher *cipher,
                                               enum gc_direction direction)
{
    const struct gc_operation *operation;

    if (cipher->aead)
        return gc_records_operation(cipher->aead->name, direction);
    return gc_messages_operation(&operation, cipher, direction) == GC_OK ? operation : NULL;
}

static bool pads(const struct gc_small_files *files)
{
    return files->request->transfer.pad && gc_cipher_pads(files->cipher);
}

/* Adding */

/* The size of the one message or record that a payload makes. Returns false if it makes none. */
static bool find_text_size(const struct gc_small_files *files, uint64_t *size, uint64_t payload)
{
    const struct gc_cipher *cipher = files->cipher;
    bool encrypts = files->request->direction == GC_ENCRYPT;

    *size = payload;
    if (cipher->aead)
        return (encrypts || gc_aead_plaintext_size(cipher->aead, size, payload)) &&
               gc_aead_chunk_count(cipher->aead, *size) == 1 && *size <= LARGEST_TEXT;
    if (payload > LARGEST_TEXT)
        return false;
    if (pads(files) && encrypts)
        *size = gc_round_up(payload + 1, cipher->block_size);
    if (pads(files) && *size == 0)
        return false;
    return !gc_cipher_pads(cipher) || *size % cipher->block_size == 0;
}

static size_t iv_size_of(const struct gc_cipher *cipher)
{
    return cipher->aead ? GC_RECORD_NONCE_SIZE : cipher->iv_size;
}

static void add_key(struct keys *keys, size_t index, const struct gc_key *key)
{
    const struct gc_cipher *cipher = gc_key_cipher(key);

    gc_key_as_item(key, keys->secrets + index * cipher->key_size,
                   keys->ivs + index * iv_size_of(cipher));
}

static bool read_text(struct gc_small_files *files, const struct gc_input *input, size_t payload,
                      size_t size)
{
    uint8_t *text = files->in + files->used;
    size_t block_size = files->cipher->block_size;

    if (gc_input_read_at(input, text, payload, gc_input_position(input)) != GC_OK ||
        gc_input_check_size(input) != GC_OK)
        return false;
    if (size > payload)
        gc_padding_add(text + size - block_size, block_size, payload % block_size);
    return true;
}

bool gc_small_files_add(struct gc_small_files *files, struct gc_conversion *conversion,
                        const struct gc_entry *entry, uint64_t position)
{
    const struct gc_cipher *cipher = gc_key_cipher(conversion->key);
    const struct gc_input *input = &conversion->input;
    size_t index = files->count;
    uint64_t size;

    if (index == 0)
        files->cipher = cipher;
    if (cipher != files->cipher || !operation_of(cipher, files->request->direction) ||
        !gc_input_is_seekable(input))
        return false;
    uint64_t payload = gc_input_remaining(input);
    if (!find_text_size(files, &size, payload) || !read_text(files, input, payload, size))
        return false;

    add_key(&files->keys[0], index, conversion->key);
    if (conversion->next_key)
        add_key(&files->keys[1], index, conversion->next_key);
    files->starts[index] = (uint32_t)files->used;
    files->sizes[index] = (uint32_t)size;
    files->tag_starts[index] = (uint32_t)(files->used + size);
    files->tag_sizes[index] = GC_RECORD_TAG_SIZE;
    files->each[index] = (struct gc_small_file){*entry, position, input->stat, conversion->header,
                                                .payload_size = payload};
    conversion->header.bytes = NULL;
    files->used += gc_round_up(size, GROWTH) + GROWTH;
    files->count++;
    return true;
}

bool gc_small_files_are_full(const struct gc_small_files *files)
{
    return files->count == MOST_FILES || files->used + LARGEST_TEXT + 2 * GROWTH > BUFFER_SIZE;
}

/* Transforming */

static struct gc_column column_in(uint8_t *buffer, const uint32_t *starts, const uint32_t *sizes)
{
    return (struct gc_column){buffer, BUFFER_SIZE, starts, sizes, .narrow = true};
}

static gc_status run_batch(const struct gc_small_files *files, enum gc_direction direction,
                           const struct keys *keys, uint8_t *out, uint8_t *in, bool *passed)
{
    const struct gc_cipher *cipher = files->cipher;
    struct gc_batch batch = {
        operation_of(cipher, direction), files->count, passed,
        .columns = {[GC_MESSAGE_KEY] = {keys->secrets, .size = cipher->key_size},
                    [GC_MESSAGE_IV] = {keys->ivs, .size = iv_size_of(cipher)},
                    [GC_MESSAGE_INPUT] = column_in(in, files->starts, files->sizes),
                    [GC_MESSAGE_OUTPUT] = column_in(out, files->starts, files->sizes)}};

    if (cipher->aead)
        batch.columns[GC_RECORD_TAG] =
            column_in(direction == GC_ENCRYPT ? out : in, files->tag_starts, files->tag_sizes);
    gc_status status = gc_engine_run_batch(files->request->transfer.engine, &batch);
    return status == GC_ERR_AUTH ? GC_OK : status;
}

static struct gc_bytes result_of(const struct gc_small_files *files, size_t index)
{
    const struct gc_request *request = files->request;
    size_t size = files->sizes[index], block_size = files->cipher->block_size;
    uint8_t *text = (request->next_params ? files->in : files->out) + files->starts[index];

    if (request->direction == GC_ENCRYPT || request->next_params)
        return (struct gc_bytes){text, size + (files->cipher->aead ? GC_RECORD_TAG_SIZE : 0)};
    if (!pads(files))
        return (struct gc_bytes){text, size};
    size_t padding = gc_padding_size(text + size - block_size, block_size);
    return (struct gc_bytes){padding > 0 ? text : NULL, size - padding};
}

gc_status gc_small_files_run(struct gc_small_files *files, struct gc_small_file **each,
                             size_t *count)
{
    const struct gc_request *request = files->request;
    bool passed[MOST_FILES], sealed[MOST_FILES];

    *each = files->each;
    if ((*count = files->count) == 0)
        return GC_OK;
    gc_status status =
        run_batch(files, request->direction, &files->keys[0], files->out, files->in, passed);
    if (status == GC_OK && request->next_params)
        status = run_batch(files, GC_ENCRYPT, &files->keys[1], files->in, files->out, sealed);
    for (size_t i = 0; status == GC_OK && i < files->count; i++)
        if (passed[i] && (!request->next_params || sealed[i]))
            files->each[i].result = result_of(files, i);
    return status;
}

void gc_small_files_clear(struct gc_small_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->each[i].header.bytes);
    files->count = files->used = 0;
}

void gc_small_file_resume(struct gc_small_file *file, struct gc_conversion *conversion)
{
    conversion->input.name = file->entry.path;
    conversion->input.stat = file->stat;
    conversion->header = file->header;
    conversion->result = file->result;
    file->header.bytes = NULL;
}
