/* The life of a run, over one file or a tree, as the flags ask. */
#ifndef GC_RUN_H
#define GC_RUN_H

#include "cmd/run/setup.h"

/* For a command with GC_TREE_GROUP: checks those flags against the others and the operands. */
GC_CHECKED gc_status gc_run_take_paths(struct gc_run *run, const struct gc_arguments *arguments);

/*
 * Opens the engine, and the input unless the command has. So a bad back end or a missing file is
 * reported before any prompt.
 */
GC_CHECKED gc_status gc_run_begin(struct gc_run *run, const struct gc_cipher *cipher,
                                  enum gc_direction direction);

/* Completes the request's transfer from the flags, and applies it to every input. */
GC_CHECKED gc_status gc_run_convert(struct gc_run *run, struct gc_request request);

/*
 * Releases the run, however far it came, and returns `status` with its text. The process must leave
 * by _exit() next.
 */
GC_CHECKED gc_status gc_run_end(struct gc_run *run, gc_status status);

#endif
