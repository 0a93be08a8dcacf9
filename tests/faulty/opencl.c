/*
 * A libOpenCL.so.1 that passes every call on to the real one, but for what these variables ask:
 *
 *   FAIL_CALL=N       the Nth call returns an error
 *   FAIL_COMMAND=N    the Nth command is accepted but never runs, which only its event reports
 *   KERNEL_THREADS=N  no kernel can have larger work-groups
 *   EVERY_TYPE=1      each device has every bit of the device type
 *
 * It says on standard error when it has made something fail.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#include "kernels/opencl/api.h"
#pragma GCC visibility pop

#define FAULT CL_OUT_OF_RESOURCES

static struct gc_opencl_api real;
static __typeof__(clCreateUserEvent) *create_user_event;
static __typeof__(clSetUserEventStatus) *set_user_event_status;
static cl_context the_context;

__attribute__((constructor)) static void load(void)
{
    void *library = dlopen(REAL_OPENCL, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        abort();
#define FIND(name) real.name = dlsym(library, "cl" #name);
    GC_OPENCL_FUNCTIONS(FIND)
    create_user_event = dlsym(library, "clCreateUserEvent");
    set_user_event_status = dlsym(library, "clSetUserEventStatus");
}

static size_t setting(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtoul(value, NULL, 10) : 0;
}

static bool call_fails(const char *name)
{
    static _Atomic size_t calls;
    bool fails = ++calls == setting("FAIL_CALL");
    if (fails)
        fprintf(stderr, "injected: cl%s fails\n", name);
    return fails;
}

static bool command_fails(const char *name, cl_event *event)
{
    static _Atomic size_t commands;
    if (++commands != setting("FAIL_COMMAND"))
        return false;
    fprintf(stderr, "injected: the command of cl%s fails\n", name);
    if (event) {
        *event = create_user_event(the_context, NULL);
        set_user_event_status(*event, FAULT);
    }
    return true;
}

static void *no_object(cl_int *error)
{
    if (error)
        *error = FAULT;
    return NULL;
}

#define LIST(...) __VA_ARGS__

/* Each takes a list of parameters, and then the arguments to pass on. */
#define CALL(name, parameters, ...)                                \
    cl_int cl##name parameters                                     \
    {                                                              \
        return call_fails(#name) ? FAULT : real.name(__VA_ARGS__); \
    }
#define CREATE(type, name, parameters, ...)                                          \
    type cl##name(LIST parameters, cl_int *error)                                    \
    {                                                                                \
        return call_fails(#name) ? no_object(error) : real.name(__VA_ARGS__, error); \
    }
#define COMMAND(name, parameters, ...)                                                            \
    cl_int cl##name(cl_command_queue queue, LIST parameters, cl_uint waits, const cl_event *list, \
                    cl_event *event)                                                              \
    {                                                                                             \
        if (call_fails(#name))                                                                    \
            return FAULT;                                                                         \
        return command_fails(#name, event) ? CL_SUCCESS                                           \
                                           : real.name(queue, __VA_ARGS__, waits, list, event);   \
    }
#define QUERY(name, parameters, ...)                                                   \
    CALL(name, (LIST parameters, cl_uint what, size_t size, void *value, size_t *got), \
         __VA_ARGS__, what, size, value, got)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
CALL(BuildProgram, (cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data),
     program, count, devices, options, notify, data)
CALL(Finish, (cl_command_queue queue), queue)
CALL(Flush, (cl_command_queue queue), queue)
CALL(GetDeviceIDs, (cl_platform_id platform, cl_device_type type, cl_uint room,
                    cl_device_id *devices, cl_uint *count),
     platform, setting("EVERY_TYPE") ? CL_DEVICE_TYPE_ALL : type, room, devices, count)
CALL(GetPlatformIDs, (cl_uint room, cl_platform_id *platforms, cl_uint *count),
     room, platforms, count)
CALL(ReleaseCommandQueue, (cl_command_queue queue), queue)
CALL(ReleaseContext, (cl_context context), context)
CALL(ReleaseEvent, (cl_event event), event)
CALL(ReleaseKernel, (cl_kernel kernel), kernel)
CALL(ReleaseMemObject, (cl_mem buffer), buffer)
CALL(ReleaseProgram, (cl_program program), program)
CALL(SetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
     kernel, index, size, value)
CALL(WaitForEvents, (cl_uint count, const cl_event *events), count, events)

QUERY(GetDeviceInfo, (cl_device_id device), device)
QUERY(GetEventInfo, (cl_event event), event)
QUERY(GetProgramBuildInfo, (cl_program program, cl_device_id device), program, device)
QUERY(GetProgramInfo, (cl_program program), program)

CREATE(cl_mem, CreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host),
       context, flags, size, host)
CREATE(cl_command_queue, CreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties properties),
       the_context = context, device, properties)
CREATE(cl_context, CreateContext,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (*notify)(const char *, const void *, size_t, void *), void *data),
       properties, count, devices, notify, data)
CREATE(cl_kernel, CreateKernel, (cl_program program, const char *name), program, name)
CREATE(cl_program, CreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
        const unsigned char **binaries, cl_int *states),
       context, count, devices, sizes, binaries, states)
CREATE(cl_program, CreateProgramWithSource,
       (cl_context context, cl_uint count, const char **texts, const size_t *sizes),
       context, count, texts, sizes)
CREATE(void *, EnqueueMapBuffer,
       (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t at,
        size_t size, cl_uint waits, const cl_event *list, cl_event *event),
       queue, buffer, blocks, flags, at, size, waits, list, event)

COMMAND(EnqueueCopyBuffer, (cl_mem from, cl_mem to, size_t from_at, size_t to_at, size_t size),
        from, to, from_at, to_at, size)
COMMAND(EnqueueFillBuffer,
        (cl_mem buffer, const void *pattern, size_t pattern_size, size_t at, size_t size),
        buffer, pattern, pattern_size, at, size)
COMMAND(EnqueueNDRangeKernel,
        (cl_kernel kernel, cl_uint rank, const size_t *at, const size_t *all, const size_t *group),
        setting("KERNEL_THREADS") && *group > setting("KERNEL_THREADS") ? NULL : kernel,
        rank, at, all, group)
COMMAND(EnqueueReadBuffer, (cl_mem buffer, cl_bool blocks, size_t at, size_t size, void *to),
        buffer, blocks, at, size, to)
COMMAND(EnqueueUnmapMemObject, (cl_mem buffer, void *mapped), buffer, mapped)
COMMAND(EnqueueWriteBuffer,
        (cl_mem buffer, cl_bool blocks, size_t at, size_t size, const void *from),
        buffer, blocks, at, size, from)
/* clang-format on */

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint what, size_t size,
                                void *value, size_t *got)
{
    if (call_fails("GetKernelWorkGroupInfo"))
        return FAULT;
    cl_int error = real.GetKernelWorkGroupInfo(kernel, device, what, size, value, got);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && setting("KERNEL_THREADS"))
        *(size_t *)value = setting("KERNEL_THREADS");
    return error;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
