/* A run over many files, for -outdir or -check: its flags, messages and summary. */
#ifndef GC_RUN_TREE_H
#define GC_RUN_TREE_H

#include "cmd/run/setup.h"

/* Reports each file that fails, and returns a summary. */
GC_CHECKED gc_status gc_run_tree(struct gc_run *run, const struct gc_request *request);

#endif
