#include "tests/faulty/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"

enum { GOOD_JOBS = 5 };

struct faulty_device faulty_device;

struct device {
    struct gc_device device;
    struct gc_device *cpu;
};

static const struct gc_backend backend;

static bool is_fault(const char *name)
{
    const char *fault = faulty_device.fault ? faulty_device.fault : getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static void *pin(void *context, size_t size, void **handle)
{
    (void)context;
    (void)handle;
    if (faulty_device.on_pinning)
        faulty_device.on_pinning();
    return gc_pages_alloc(size);
}

static void unpin(void *context, void *memory, size_t size, void *handle)
{
    (void)context;
    (void)handle;
    gc_pages_free(memory, size);
}

static gc_status count(struct gc_device_count *available)
{
    faulty_device.counts++;
    *available = (struct gc_device_count){.devices = 1, .gpus = !faulty_device.borrows_cpu};
    return GC_OK;
}

static gc_status open_device(struct gc_device **opened, const struct gc_engine_config *config)
{
    static const struct gc_pinner pinner = {pin, unpin, NULL};
    bool hang = is_fault("hang");

    faulty_device.starts++;
    if (faulty_device.on_starting)
        faulty_device.on_starting();
    if (hang) {
        fputs("the faulty device is starting\n", stderr);
        for (;;)
            pause();
    }
    if (is_fault("start")) {
        faulty_device.failures++;
        return gc_fail(GC_ERR_DEVICE, "the faulty device did not start");
    }
    struct device *device = malloc(sizeof *device);
    if (!device)
        return gc_fail_memory();
    device->device =
        (struct gc_device){&backend, "the faulty device", &pinner, gc_pool_create(&pinner)};
    *opened = &device->device;
    return gc_cpu_backend.open(&device->cpu,
                               &(struct gc_engine_config){.threads = config->threads});
}

static void close_device(struct gc_device *device)
{
    gc_cpu_backend.close(((struct device *)device)->cpu);
    gc_pool_destroy(device->pool);
    free(device);
    faulty_device.stops++;
}

static gc_status run(struct gc_device *device, struct gc_job *job)
{
    gc_status status = gc_cpu_backend.run(((struct device *)device)->cpu, job);
    if (++faulty_device.jobs > GOOD_JOBS && job->offset > 0 && is_fault("halfway")) {
        /* What stays in the output is right in its first half, and plaintext in its second. */
        size_t half = gc_min(job->in_size, job->out_size) / 2;
        memcpy(job->out + half, job->in + half, half);
        job->out_size = 0;
        faulty_device.failures++;
        return gc_fail(GC_ERR_DEVICE, "the faulty device broke down");
    }
    if (status == GC_ERR_AUTH && is_fault("gullible")) {
        job->out_size = gc_job_output_size(job);
        return GC_OK;
    }
    if (is_fault("self-test")) {
        job->out[job->out_size - 1] ^= 1;
        faulty_device.failures++;
    }
    return status;
}

static gc_status run_slice(struct gc_device *device, const struct gc_slice *slice)
{
    const struct gc_batch *batch = slice->batch;
    gc_status status = gc_cpu_backend.run_slice(((struct device *)device)->cpu, slice);
    bool is_tested = ++faulty_device.slices > 1;
    bool breaks = is_tested && is_fault("halfway"), lies = is_tested && is_fault("lying");

    if (is_fault("talkative"))
        fprintf(stderr, "the faulty device runs %s on %zu\n", batch->operation->name, slice->count);
    for (size_t i = slice->count / 2; i < slice->count; i++) {
        for (int c = 0; c < GC_MAX_COLUMNS && (breaks || lies || is_fault("self-test")); c++) {
            struct gc_bytes bytes = gc_slice_bytes(slice, c, i);
            if (batch->operation->columns[c].output && bytes.size > 0)
                bytes.data[0] ^= 1;
        }
        if (breaks || is_fault("gullible"))
            gc_slice_finish(slice, i, !breaks);
    }
    if (faulty_device.after_slice)
        faulty_device.after_slice(slice);
    faulty_device.failures += breaks || is_fault("self-test");
    return breaks ? gc_fail(GC_ERR_DEVICE, "the faulty device broke down") : status;
}

static const struct gc_backend backend = {.name = "cuda",
                                          .count = count,
                                          .open = open_device,
                                          .close = close_device,
                                          .run = run,
                                          .run_slice = run_slice};

const struct gc_backend *const gc_gpu_backends[] = {&backend, NULL};
const char *const gc_backend_names[] = {"auto", "cpu", "cuda", NULL};
