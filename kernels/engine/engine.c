#include "kernels/engine/engine.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/cores.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/auto.h"
#include "kernels/engine/batches.h"
#include "kernels/engine/selftest.h"
#include "kernels/job/key_state.h"
#include "kernels/operations/messages.h"

struct gc_engine {
    struct gc_workers *workers;
    struct gc_device *cpu;
    struct gc_device *device; /* the one asked for by name, else the CPU */
    struct gc_selftests tests;
    struct gc_auto *chooser; /* NULL if a back end was asked for by name */
    bool chains_on_cpu;
};

static const struct gc_backend *find_backend(const char *name)
{
    if (strcmp(name, gc_cpu_backend.name) == 0)
        return &gc_cpu_backend;
    const struct gc_backend *const *each = gc_gpu_backends;
    while (*each && strcmp(name, (*each)->name) != 0)
        each++;
    return *each;
}

static gc_status open_named(struct gc_engine *engine, const struct gc_engine_config *config)
{
    const struct gc_backend *backend = find_backend(config->backend);
    if (!backend)
        return gc_fail(GC_ERR_ARGUMENT, "unknown back end; `gpucrypt devices` lists them");

    struct gc_device_count available;
    gc_status status = backend->count(&available);
    if (status == GC_OK && config->device >= available.devices)
        status = gc_fail(GC_ERR_UNAVAILABLE, "there is no device %u; the last is %u",
                         config->device, available.devices - 1);
    if (status == GC_OK && backend != &gc_cpu_backend)
        status = backend->open(&engine->device, config);
    if (status != GC_OK)
        gc_explain("cannot use the %s back end: %s", backend->name, gc_failure());
    return status;
}

static gc_status start(struct gc_engine *engine, struct gc_engine_config config)
{
    if (config.threads > GC_MAX_THREADS)
        return gc_fail(GC_ERR_ARGUMENT, "at most %d threads can be used", GC_MAX_THREADS);
    if (config.threads == 0)
        config.threads = gc_min(gc_core_count(), GC_MAX_THREADS);

    gc_status status = gc_workers_create(&engine->workers, config.threads);
    if (status == GC_OK)
        status = gc_cpu_backend.open(&engine->cpu, &config);
    if (status != GC_OK)
        return status;
    engine->device = engine->cpu;

    if (config.backend && strcmp(config.backend, "auto") != 0)
        return open_named(engine, &config);
    engine->chooser = gc_auto_create(engine->cpu, &config);
    return engine->chooser ? GC_OK : gc_fail_memory();
}

gc_status gc_engine_open(struct gc_engine **engine, const struct gc_engine_config *config)
{
    struct gc_engine *made = malloc(sizeof *made);
    if (!made)
        return gc_fail_memory();
    *made = (struct gc_engine){.tests = {.lock = PTHREAD_MUTEX_INITIALIZER}};

    gc_status status = start(made, *config);
    if (status == GC_OK)
        *engine = made;
    else
        gc_engine_close(made);
    return status;
}

void gc_engine_close(struct gc_engine *engine)
{
    if (!engine)
        return;
    gc_workers_destroy(engine->workers);
    gc_auto_destroy(engine->chooser);
    if (engine->device != engine->cpu)
        engine->device->backend->close(engine->device);
    if (engine->cpu)
        engine->cpu->backend->close(engine->cpu);
    gc_selftests_release(&engine->tests);
    free(engine);
}

void gc_engine_abandon(struct gc_engine *engine)
{
    if (engine && !(engine->chooser && gc_auto_is_waking(engine->chooser)))
        gc_engine_close(engine);
}

gc_status gc_engine_admit(struct gc_engine *engine, const struct gc_cipher *cipher,
                          enum gc_direction direction)
{
    if (engine->device == engine->cpu)
        return GC_OK;

    const char *backend = engine->device->backend->name;
    if (!cipher->primitive)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "the %s back end has no kernel for %s, which runs only on the CPU", backend,
                       cipher->mode == GC_MODE_NONE ? "a plain copy" : cipher->name);
    if (gc_kernel_for(cipher, direction) == GC_NO_KERNEL)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "the %s back end cannot run %s %s: each block waits for the one before, so "
                       "it runs only on the CPU",
                       backend, cipher->name,
                       direction == GC_ENCRYPT ? "encryption" : "decryption");
    return gc_selftest(&engine->tests, engine->device, engine->cpu, cipher, direction);
}

gc_status gc_engine_admit_many(struct gc_engine *engine, const struct gc_cipher *cipher,
                               enum gc_direction direction)
{
    const struct gc_operation *operation;

    engine->chains_on_cpu = gc_engine_has_named_gpu(engine) &&
                            gc_kernel_for(cipher, direction) == GC_NO_KERNEL &&
                            gc_messages_operation(&operation, cipher, direction) == GC_OK;
    return engine->chains_on_cpu ? gc_engine_admit_operation(engine, operation)
                                 : gc_engine_admit(engine, cipher, direction);
}

bool gc_engine_has_named_gpu(const struct gc_engine *engine)
{
    return engine->device != engine->cpu;
}

void gc_engine_expect(struct gc_engine *engine, uint64_t size)
{
    if (engine->chooser)
        gc_auto_expect(engine->chooser, size);
}

static gc_status dispatch(struct gc_engine *engine, struct gc_job *job)
{
    job->out_size = 0;
    if (job->in_size == 0 && !(job->key->kernel == GC_KERNEL_SEAL && job->last))
        return GC_OK;
    if (engine->chooser)
        return gc_auto_run(engine->chooser, job);
    if (engine->chains_on_cpu && job->key->kernel == GC_NO_KERNEL)
        return engine->cpu->backend->run(engine->cpu, job);
    gc_status status = gc_engine_admit(engine, job->key->cipher, job->key->direction);
    return status == GC_OK ? engine->device->backend->run(engine->device, job) : status;
}

/* Whether the job ends a payload in a way that the AEAD's rule for the final chunk forbids. */
static bool ends_malformed(const struct gc_job *job)
{
    uint64_t unused;
    return job->key->kernel == GC_KERNEL_OPEN && job->last &&
           (job->in_size == 0 ||
            !gc_aead_plaintext_size(job->key->cipher->aead, &unused, job->offset + job->in_size));
}

static bool is_past_limit(const struct gc_job *job)
{
    const struct gc_aead *aead = job->key->cipher->aead;
    return aead &&
           job->offset / job->key->framing.in_unit + gc_job_chunk_count(job) > aead->max_chunks;
}

gc_status gc_engine_run(struct gc_engine *engine, struct gc_job *job)
{
    size_t unit = job->key->framing.in_unit;
    bool whole = job->in_size % unit == 0;
    if (job->offset % unit != 0 || (!whole && (!job->last || gc_cipher_pads(job->key->cipher))))
        return gc_fail(GC_ERR_LENGTH, "the data is not a whole number of %zu-byte blocks", unit);
    if (is_past_limit(job))
        return gc_fail(GC_ERR_LENGTH, "the stream has more chunks than its format allows");
    if (!ends_malformed(job))
        return dispatch(engine, job);

    struct gc_job whole_chunks = gc_job_slice(job, 0, gc_round_down(job->in_size, unit));
    gc_status status = dispatch(engine, &whole_chunks);
    job->out_size = whole_chunks.out_size;
    return status == GC_OK ? gc_job_reject(job) : status;
}

struct spread {
    struct gc_engine *engine;
    struct gc_job *job;
    size_t slice_size;
};

static gc_status run_slice(void *context, uint64_t index)
{
    const struct spread *spread = context;
    struct gc_job slice = gc_job_slice(spread->job, index * spread->slice_size, spread->slice_size);
    return gc_engine_run(spread->engine, &slice);
}

gc_status gc_engine_spread(struct gc_engine *engine, struct gc_job *job)
{
    size_t share = job->in_size / gc_workers_count(engine->workers) / 4;
    size_t size = gc_min(gc_max(share, 256 * GC_KIB), 8 * GC_MIB);
    struct spread spread = {engine, job, gc_round_up(size, job->key->framing.in_unit)};
    if (job->key->framing.chained || job->in_size <= spread.slice_size)
        return gc_engine_run(engine, job);

    gc_status status = gc_workers_spread(engine->workers, gc_units(job->in_size, spread.slice_size),
                                         run_slice, &spread);
    job->out_size = status == GC_OK ? gc_job_output_size(job) : 0;
    return status;
}

gc_status gc_engine_time_resident(struct gc_engine *engine, struct gc_job *job, double *seconds)
{
    const struct gc_backend *backend = engine->device->backend;
    if (!backend->time_resident)
        return gc_fail(GC_ERR_UNSUPPORTED, "the %s back end has no memory of its own",
                       backend->name);
    gc_status status = gc_engine_admit(engine, job->key->cipher, job->key->direction);
    return status == GC_OK ? backend->time_resident(engine->device, job, seconds) : status;
}

gc_status gc_engine_admit_operation(struct gc_engine *engine, const struct gc_operation *operation)
{
    if (engine->device == engine->cpu)
        return GC_OK;
    if (EVP_default_properties_is_fips_enabled(NULL))
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "OpenSSL's configuration sets fips=yes, so only libcrypto may run %s",
                       operation->name);
    return gc_selftest_operation(&engine->tests, engine->device, engine->cpu, operation);
}

static bool keys_stay_on_host(const struct gc_batch *batch)
{
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        if (batch->operation->columns[c].private_key)
            return !batch->keys_on_gpu;
    return false;
}

/* The stream is checked first, since a self-test would spoil a capture. */
static gc_status follow_stream(struct gc_engine *engine, const struct gc_batch *batch)
{
    const struct gc_backend *backend = engine->device->backend;

    if (!backend->wait_for_stream)
        return gc_fail(GC_ERR_ARGUMENT, "the %s back end cannot use CUDA memory", backend->name);
    if (keys_stay_on_host(batch))
        return gc_fail(
            GC_ERR_ARGUMENT,
            "%s on device memory needs GPUCRYPT_KEYS_ON_GPU, or in Python keys_on_gpu=True",
            batch->operation->name);
    gc_status status = backend->check_stream(engine->device, batch->stream);
    return status == GC_OK ? backend->wait_for_stream(engine->device, batch->stream) : status;
}

/* Delegating costs the host some work, which "auto" spends only on work that a GPU could speed up.
 */
static bool may_delegate(const struct gc_engine *engine, const struct gc_batch *batch)
{
    const double least_seconds = 0.02;

    if (!engine->chooser)
        return engine->device != engine->cpu;
    return batch->operation->cost(batch, 0) * (double)(batch->count + batch->more) >
               least_seconds &&
           !EVP_default_properties_is_fips_enabled(NULL);
}

static gc_status delegate_batch(struct gc_engine *engine, const struct gc_batch *batch)
{
    bool taken = false;
    gc_status status =
        may_delegate(engine, batch) ? batch->operation->delegate(engine, batch, &taken) : GC_OK;

    if (status != GC_OK || taken)
        return status;
    return gc_batch_spread(batch, engine->workers, (struct gc_batch_devices){.cpu = engine->cpu});
}

static gc_status dispatch_batch(struct gc_engine *engine, const struct gc_batch *batch)
{
    if (batch->operation->delegate)
        return delegate_batch(engine, batch);

    struct gc_batch_devices devices = {.cpu = engine->cpu};
    gc_status status = gc_batch_is_on_device(batch) ? follow_stream(engine, batch) : GC_OK;

    if (status == GC_OK && !keys_stay_on_host(batch)) {
        status = gc_engine_admit_operation(engine, batch->operation);
        if (engine->device != engine->cpu)
            devices.gpu = engine->device;
        else if (batch->operation->gpu_cores > 0 && !EVP_default_properties_is_fips_enabled(NULL))
            devices.chooser = engine->chooser;
    }
    return status == GC_OK ? gc_batch_spread(batch, engine->workers, devices) : status;
}

gc_status gc_engine_run_batch(struct gc_engine *engine, const struct gc_batch *batch)
{
    if (batch->count == 0)
        return engine->chooser && batch->more > 0 && gc_batch_is_uniform(batch)
                   ? dispatch_batch(engine, batch)
                   : GC_OK;
    memset(batch->passed, false, batch->count);

    gc_status status = gc_batch_check(batch);
    if (status == GC_OK)
        status = dispatch_batch(engine, batch);
    if (status != GC_OK) {
        memset(batch->passed, false, batch->count);
        return status;
    }
    const bool *rejected = memchr(batch->passed, false, batch->count);
    return rejected ? gc_fail(GC_ERR_AUTH, "%s rejected item %td", batch->operation->name,
                              rejected - batch->passed)
                    : GC_OK;
}

bool gc_engine_await_gpu(struct gc_engine *engine)
{
    return engine->chooser ? gc_auto_await(engine->chooser) : gc_engine_has_named_gpu(engine);
}

gc_status gc_engine_time_batch(struct gc_engine *engine, const struct gc_batch *batch,
                               double *seconds)
{
    const struct gc_backend *backend = engine->device->backend;
    if (!backend->time_slice)
        return gc_fail(GC_ERR_UNSUPPORTED, "the %s back end has no memory of its own",
                       backend->name);
    gc_status status = gc_engine_admit_operation(engine, batch->operation);
    if (status != GC_OK)
        return status;
    return backend->time_slice(engine->device, &(struct gc_slice){batch, .count = batch->count},
                               seconds);
}

struct gc_device *gc_engine_device(struct gc_engine *engine)
{
    return engine->device;
}

struct gc_workers *gc_engine_workers(struct gc_engine *engine)
{
    return engine->workers;
}

struct gc_pool *gc_engine_pool(struct gc_engine *engine)
{
    return engine->device->pool;
}

void gc_engine_describe(struct gc_engine *engine, char *text, size_t size)
{
    const struct gc_device *first = engine->device;
    const struct gc_device *helper = engine->chooser ? gc_auto_helper(engine->chooser) : NULL;
    if (helper)
        snprintf(text, size, "%s (%s) + %s (%s)", first->backend->name, first->name,
                 helper->backend->name, helper->name);
    else
        snprintf(text, size, "%s (%s)", first->backend->name, first->name);
}
