/* The paths of a run over many files: its operands, and then those of -files-from. */
#ifndef GC_PATHS_H
#define GC_PATHS_H

#include "cmd/run/setup.h"
#include "io/tree/walk.h"

struct gc_walk_rules gc_run_walk_rules(const struct gc_run *run);

/* Opens and guards the file of -files-from, if there is one. `list` starts zeroed. */
GC_CHECKED gc_status gc_run_open_list(struct gc_run *run, struct gc_input *list);

/* Visits each path, until a visit fails. Only an operand is `named`. */
typedef gc_status gc_path_visitor(void *context, const char *path, bool named);
GC_CHECKED gc_status gc_run_visit_paths(const struct gc_run *run, struct gc_input *list,
                                        gc_path_visitor *visit, void *context);

#endif
