/* PBKDF2 with SHA-256 and SHA-512. An item is one block of a key, so that blocks run together. */
#include <openssl/evp.h>

#include "kernels/hash/columns.h"
#include "kernels/job/sample.h"
#include "kernels/operations/pbkdf2_lanes.h"

enum { SPEED_ROUNDS = 10000, TEST_ROUNDS = 3 };

static bool is_sha256(const struct gc_batch *batch)
{
    return batch->operation == &gc_operation_pbkdf2_sha256;
}

static gc_status check(const struct gc_batch *batch, size_t item)
{
    if (batch->parameters[GC_PBKDF2_ROUNDS] == 0)
        return gc_fail(GC_ERR_ARGUMENT, "PBKDF2 needs at least one round");
    if (gc_batch_bytes(batch, GC_PBKDF2_PASSWORD, item).size > GC_MAX_GPU_ITEM ||
        gc_batch_bytes(batch, GC_PBKDF2_SALT, item).size > GC_MAX_GPU_ITEM)
        return gc_fail(GC_ERR_ARGUMENT, "a password or a salt can have at most 1 GiB");
    return GC_OK;
}

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    static gc_pbkdf2_function *const functions[][2] = {
        {gc_portable_pbkdf2_256, gc_portable_pbkdf2_512},
#ifdef __x86_64__
        {gc_avx2_pbkdf2_256, gc_avx2_pbkdf2_512},
        {gc_avx512_pbkdf2_256, gc_avx512_pbkdf2_512},
#endif
    };

    if (EVP_default_properties_is_fips_enabled(NULL)) /* it has no call for a single block */
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "OpenSSL's configuration sets fips=yes, so only libcrypto may run PBKDF2");
    functions[(level >= GC_SIMD_AVX2) + (level >= GC_SIMD_AVX512)][!is_sha256(slice->batch)](slice);
    return GC_OK;
}

static double cost(const struct gc_batch *batch, size_t item)
{
    (void)item;
    return 2e-6 + (is_sha256(batch) ? 50e-9 : 130e-9) * batch->parameters[GC_PBKDF2_ROUNDS];
}

static size_t password_size(size_t item)
{
    return item;
}

static size_t salt_size(size_t item)
{
    return 4 + item * 7 % 150;
}

static gc_status make_sample(struct gc_sample *sample)
{
    if (sample->for_speed) {
        gc_sample_shared(sample, GC_PBKDF2_PASSWORD, 20);
        gc_sample_column(sample, GC_PBKDF2_SALT, 12);
    } else {
        gc_sample_ragged(sample, GC_PBKDF2_PASSWORD, password_size);
        gc_sample_ragged(sample, GC_PBKDF2_SALT, salt_size);
    }
    gc_sample_column(sample, GC_PBKDF2_BLOCK,
                     sample->batch.operation->columns[GC_PBKDF2_BLOCK].size);
    sample->batch.parameters[GC_PBKDF2_ROUNDS] = sample->for_speed ? SPEED_ROUNDS : TEST_ROUNDS;
    sample->amount *= SPEED_ROUNDS;
    return GC_OK;
}

/* One warp to each of an H100's 528 schedulers already keeps them nearly busy. */
#define PBKDF2(bits)                                                                              \
    {                                                                                             \
        .name = "pbkdf2-sha" #bits,                                                               \
        .columns = {[GC_PBKDF2_PASSWORD] = {"password", .secret = true},                          \
                    [GC_PBKDF2_SALT] = {.name = "salt"},                                          \
                    [GC_PBKDF2_BLOCK] = {"key", (bits) / 8, .output = true, .secret = true}},     \
        .check = check, .run = run, .bundle = 4096 / (bits),                                      \
        .steps = {{.module = &gc_module_pbkdf2_sha##bits}}, .slice_size = 32 << 20, .cost = cost, \
        .gpu_cores = 300, .gpu_items = 20000, .sample = make_sample, .test_items = 150,           \
        .speed_items = (bits) == 256 ? 135168 : 33792, .unit = "rounds",                          \
    }

const struct gc_operation gc_operation_pbkdf2_sha256 = PBKDF2(256);
const struct gc_operation gc_operation_pbkdf2_sha512 = PBKDF2(512);
