#include "cmd/command.h"
#include "kernels/engine/engine.h"

static void print_device(void *context, const struct gc_device_report *device)
{
    (void)context;
    if (!device->name)
        printf("%s - unusable %s\n", device->backend, device->problem);
    else if (device->problem)
        printf("%s %u unusable %s: %s\n", device->backend, device->index, device->name,
               device->problem);
    else
        printf("%s %u ok %s\n", device->backend, device->index, device->name);
}

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    (void)settings;
    (void)arguments;
    gc_engine_list_devices(print_device, NULL);
    return GC_OK;
}

const struct gc_command gc_devices_command = {
    .name = "devices",
    .summary = "List the devices that are usable, and say why the rest are not",
    .run = run,
};
