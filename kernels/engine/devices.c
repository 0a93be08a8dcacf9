#include "kernels/engine/engine.h"

typedef void report_function(void *context, const struct gc_device_report *device);

static void report_device(const struct gc_backend *backend, unsigned index, report_function *report,
                          void *context)
{
    struct gc_engine_config config = {.backend = backend->name, .device = index};
    struct gc_engine *engine = NULL;
    const struct gc_cipher *cipher;

    gc_status status = gc_engine_open(&engine, &config);
    if (status == GC_OK)
        status = gc_cipher_find(&cipher, "aes-128-ecb");
    if (status == GC_OK)
        status = gc_engine_admit(engine, cipher, GC_ENCRYPT);
    report(context, &(struct gc_device_report){
                        .backend = backend->name,
                        .index = index,
                        .name = engine ? gc_engine_device(engine)->name : "unknown device",
                        .problem = status == GC_OK ? NULL : gc_failure(),
                    });
    gc_engine_close(engine);
}

static void report_backend(const struct gc_backend *backend, report_function *report, void *context)
{
    struct gc_device_count available;
    if (backend->count(&available) != GC_OK) {
        report(context,
               &(struct gc_device_report){.backend = backend->name, .problem = gc_failure()});
        return;
    }
    for (unsigned index = 0; index < available.devices; index++)
        report_device(backend, index, report, context);
}

void gc_engine_list_devices(report_function *report, void *context)
{
    report_backend(&gc_cpu_backend, report, context);
    for (size_t i = 0; gc_gpu_backends[i]; i++)
        report_backend(gc_gpu_backends[i], report, context);
}
