/* SHA-256 and SHA-512 of many messages. On the CPU they are libcrypto's. */
#include <openssl/evp.h>

#include "kernels/hash/columns.h"
#include "kernels/job/sample.h"

enum { SPEED_SIZE = 4096 };

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    const char *name = slice->batch->operation->name;
    EVP_MD *digest = EVP_MD_fetch(NULL, name, NULL);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = digest && context;

    (void)level;
    for (size_t i = 0; ok && i < slice->count; i++) {
        struct gc_bytes message = gc_slice_bytes(slice, GC_HASH_MESSAGE, i);
        ok = EVP_DigestInit_ex(context, digest, NULL) &&
             EVP_DigestUpdate(context, message.data, message.size) &&
             EVP_DigestFinal_ex(context, gc_slice_bytes(slice, GC_HASH_DIGEST, i).data, NULL);
        gc_slice_finish(slice, i, ok);
    }
    EVP_MD_CTX_free(context);
    EVP_MD_free(digest);
    return ok ? GC_OK : gc_fail_libcrypto("cannot hash with %s", name);
}

static double cost(const struct gc_batch *batch, size_t item)
{
    double per_byte = batch->operation == &gc_operation_sha256 ? 0.7e-9 : 1.6e-9;
    return 150e-9 + per_byte * (double)gc_batch_bytes(batch, GC_HASH_MESSAGE, item).size;
}

static size_t every_size(size_t item)
{
    return item;
}

static gc_status make_sample(struct gc_sample *sample)
{
    if (sample->for_speed)
        gc_sample_column(sample, GC_HASH_MESSAGE, SPEED_SIZE);
    else
        gc_sample_ragged(sample, GC_HASH_MESSAGE, every_size);
    gc_sample_column(sample, GC_HASH_DIGEST, sample->batch.operation->columns[GC_HASH_DIGEST].size);
    sample->amount *= SPEED_SIZE;
    return GC_OK;
}

/* Copying a message to a GPU takes about as long as hashing it, so "auto" stays on the CPU. */
#define DIGEST(bits)                                                                  \
    {                                                                                 \
        .name = "sha" #bits,                                                          \
        .columns = {[GC_HASH_MESSAGE] = {"message", .secret = true},                  \
                    [GC_HASH_DIGEST] = {"digest", (bits) / 8, .output = true}},       \
        .run = run, .steps = {{.module = &gc_module_sha##bits}}, .cost = cost,        \
        .sample = make_sample, .test_items = 301, .speed_items = 270336, .unit = "B", \
    }

const struct gc_operation gc_operation_sha256 = DIGEST(256), gc_operation_sha512 = DIGEST(512);
