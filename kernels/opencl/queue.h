/*
 * A command queue that notices failed commands. clFinish() succeeds even if a command has ended
 * abnormally; only the command's event says so. So every command has one, and the wait checks it.
 */
#ifndef GC_OPENCL_QUEUE_H
#define GC_OPENCL_QUEUE_H

#include "kernels/opencl/api.h"

/* It serves one thread at a time. */
struct gc_opencl_queue {
    cl_command_queue commands;
    cl_event *events; /* of the commands since the last wait */
    size_t count, room;
};

/*
 * Calls gc_cl.Enqueue<command>(), supplying its queue, wait list and event, and yields a status.
 * `doing` follows "OpenCL failed to".
 */
#define GC_OPENCL_ENQUEUE(queue, doing, command, ...)                                             \
    (gc_opencl_queue_reserve(queue)                                                               \
         ? gc_opencl_queue_record(queue,                                                          \
                                  gc_cl.Enqueue##command((queue)->commands, __VA_ARGS__, 0, NULL, \
                                                         (queue)->events + (queue)->count),       \
                                  doing)                                                          \
         : gc_fail_memory())

/* The steps before and after the call, for that macro. */
bool gc_opencl_queue_reserve(struct gc_opencl_queue *queue);
GC_CHECKED gc_status gc_opencl_queue_record(struct gc_opencl_queue *queue, cl_int error,
                                            const char *doing);

/* Returns when every command has ended. Fails unless all of them completed. */
GC_CHECKED gc_status gc_opencl_queue_wait(struct gc_opencl_queue *queue);

/* Waits for one command, and releases its event. Returns CL_SUCCESS only if it completed. */
cl_int gc_opencl_finish_event(cl_event event);

#endif
