/* The CPU back end. A job runs on the thread that brings it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/run.h"
#include "kernels/job/backend.h"

struct cpu {
    struct gc_device device;
    enum gc_simd level;
};

static gc_status cpu_count(struct gc_device_count *available)
{
    *available = (struct gc_device_count){.devices = 1};
    return GC_OK;
}

static gc_status choose_level(enum gc_simd *level, const char *name)
{
    for (*level = gc_simd_best(); name && strcmp(name, gc_simd_name(*level)) != 0; --*level)
        if (*level == GC_SIMD_SCALAR)
            return gc_fail(GC_ERR_UNAVAILABLE, "this CPU has no such SIMD level");
    return GC_OK;
}

static gc_status cpu_open(struct gc_device **device, const struct gc_engine_config *config)
{
    enum gc_simd level;
    gc_status status = choose_level(&level, config->simd);
    if (status != GC_OK)
        return status;

    struct cpu *cpu = malloc(sizeof *cpu);
    struct gc_pool *pool = cpu ? gc_pool_create(NULL) : NULL;
    if (!pool) {
        free(cpu);
        return gc_fail_memory();
    }
    *cpu = (struct cpu){.device = {.backend = &gc_cpu_backend, .pool = pool}, .level = level};
    snprintf(cpu->device.name, sizeof cpu->device.name, "%s, %u thread%s", gc_simd_name(level),
             config->threads, config->threads == 1 ? "" : "s");
    *device = &cpu->device;
    return GC_OK;
}

static void cpu_close(struct gc_device *device)
{
    gc_pool_destroy(device->pool);
    free(device);
}

gc_status gc_cpu_run(struct gc_job *job, enum gc_simd level)
{
    const struct gc_cipher *cipher = job->key->cipher;

    if (cipher->aead)
        return gc_cpu_run_aead(job);
    if (cipher->evp)
        return gc_cpu_run_libcrypto(job);

    if (cipher->mode == GC_MODE_NONE) {
        memcpy(job->out, job->in, job->in_size);
        job->out_size = job->in_size;
    } else if (job->key->framing.chained) {
        gc_cpu_run_chained(job, gc_simd_cipher(cipher->primitive, GC_SIMD_SCALAR));
    } else {
        gc_simd_parallel(cipher->block_size, level)(job, gc_simd_cipher(cipher->primitive, level));
    }
    return GC_OK;
}

static gc_status cpu_run(struct gc_device *device, struct gc_job *job)
{
    return gc_cpu_run(job, ((struct cpu *)device)->level);
}

static gc_status cpu_run_slice(struct gc_device *device, const struct gc_slice *slice)
{
    return slice->batch->operation->run(slice, ((struct cpu *)device)->level);
}

const struct gc_backend gc_cpu_backend = {
    .name = "cpu",
    .count = cpu_count,
    .open = cpu_open,
    .close = cpu_close,
    .run = cpu_run,
    .run_slice = cpu_run_slice,
};
