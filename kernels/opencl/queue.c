#include "kernels/opencl/queue.h"

#include <stdlib.h>

bool gc_opencl_queue_reserve(struct gc_opencl_queue *queue)
{
    if (queue->count < queue->room)
        return true;
    size_t room = 2 * queue->room + 8;
    cl_event *events = reallocarray(queue->events, room, sizeof(cl_event));
    if (!events)
        return false;
    queue->events = events;
    queue->room = room;
    return true;
}

gc_status gc_opencl_queue_record(struct gc_opencl_queue *queue, cl_int error, const char *doing)
{
    queue->count += error == CL_SUCCESS;
    return gc_opencl_check(error, doing);
}

cl_int gc_opencl_finish_event(cl_event event)
{
    cl_int state = CL_QUEUED;
    cl_int waited = gc_cl.WaitForEvents(1, &event);
    cl_int asked =
        gc_cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    (void)gc_cl.ReleaseEvent(event);

    if (asked != CL_SUCCESS)
        return asked;
    return state == CL_COMPLETE ? waited : state;
}

/* If either kind of wait fails, the other still keeps the device off memory that is then reused. */
gc_status gc_opencl_queue_wait(struct gc_opencl_queue *queue)
{
    cl_int first_error = gc_cl.Finish(queue->commands);
    for (size_t i = 0; i < queue->count; i++) {
        cl_int error = gc_opencl_finish_event(queue->events[i]);
        if (first_error == CL_SUCCESS)
            first_error = error;
    }
    queue->count = 0;
    return gc_opencl_check(first_error, "finish its work");
}
