/* -exec: a child process whose standard output is the run's input. */
#ifndef GC_PRODUCER_H
#define GC_PRODUCER_H

#include <sys/types.h>

#include "io/file/hooks.h"
#include "io/file/input.h"

/* Must not be moved once started. Stopping a zeroed one is harmless. */
struct gc_producer {
    struct gc_source source; /* stacked on the pipe: its end is an error unless the child exits 0 */

    /* The caller sets these. */
    char **command;
    char **environment;
    const char *secret_variable; /* if set, the child does not get it */
    bool keeps_stdin;            /* otherwise it gets /dev/null */

    _Atomic pid_t child; /* 0 once it has been waited for */
    int wait_status;
    struct gc_cleanup cleanup;
};

/* Starts the child and opens `input` on it. Call it on the main thread: the child dies with that.
 */
GC_CHECKED gc_status gc_producer_start(struct gc_producer *producer, struct gc_input *input);

/* Discards any output that is left, and fails unless the child exits 0. */
GC_CHECKED gc_status gc_producer_finish(struct gc_producer *producer);

/* Terminates a child that is still running. */
void gc_producer_stop(struct gc_producer *producer);

#endif
