/* A file of paths. */
#ifndef GC_TREE_LIST_H
#define GC_TREE_LIST_H

#include "io/file/stream.h"

/*
 * Visits each path, until a visit fails. The `separator` is NUL or LF. With LF, a byte-order mark,
 * CRs before an LF and blank lines are dropped.
 */
GC_CHECKED gc_status gc_list_read(struct gc_source *source, char separator,
                                  gc_status (*visit)(void *context, const char *path),
                                  void *context);

#endif
