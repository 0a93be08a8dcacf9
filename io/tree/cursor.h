/* Moving about below a directory without ever following a link out of it. */
#ifndef GC_TREE_CURSOR_H
#define GC_TREE_CURSOR_H

#include "io/tree/name.h"
#include "io/tree/set.h"

/* One thread's. It stays where it last went, since the next file is likely there too. */
struct gc_cursor {
    int root;
    const struct gc_set *kept; /* links that must not be replaced */
    int fd;                    /* the root, or an O_PATH descriptor of `place` */
    size_t length;
    char place[PATH_MAX];
};

void gc_cursor_init(struct gc_cursor *cursor, int root, const struct gc_set *kept);
void gc_cursor_release(struct gc_cursor *cursor);

/*
 * Goes to the directory that `name` is or, for a file, is in; or fails and sets errno. To `create`
 * is to make what is missing, and to put a directory in the place of a symbolic link. Anything else
 * in the way may hold data, and gives ENOTDIR; a kept link gives ELOOP.
 */
bool gc_cursor_enter(struct gc_cursor *cursor, const struct gc_name *name, bool create);

#endif
