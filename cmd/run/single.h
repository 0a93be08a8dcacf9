/* The run from one input to one output. */
#ifndef GC_RUN_SINGLE_H
#define GC_RUN_SINGLE_H

#include "cmd/run/setup.h"

/* Makes the checks that should come before any prompt: the terminal, and a named input. */
GC_CHECKED gc_status gc_run_single_begin(struct gc_run *run);

GC_CHECKED gc_status gc_run_single(struct gc_run *run, const struct gc_request *request);

#endif
