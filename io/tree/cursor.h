/* Opens directories below a root, and never follows a symbolic link. */
#ifndef GC_TREE_CURSOR_H
#define GC_TREE_CURSOR_H

#include "io/tree/name.h"

/* One thread's. It keeps the last directory open, since the next file is likely there too. */
struct gc_cursor {
    int root;
    int fd; /* the root, or an O_PATH descriptor of `place` */
    size_t length;
    char place[PATH_MAX];
};

void gc_cursor_init(struct gc_cursor *cursor, int root);
void gc_cursor_release(struct gc_cursor *cursor);

/* Goes to the directory that `name` is or, for a file, is in; or fails and sets errno. */
bool gc_cursor_enter(struct gc_cursor *cursor, const struct gc_name *name);

#endif
