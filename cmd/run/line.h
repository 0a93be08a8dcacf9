/* Reading a line that holds a secret: from a descriptor, or from the user. */
#ifndef GC_LINE_H
#define GC_LINE_H

#include <stdbool.h>
#include <stddef.h>

#include "kernels/base/status.h"

enum gc_typing { GC_TYPE_HIDDEN, GC_TYPE_SHOWN, GC_TYPE_ONE_KEY /* with no Enter */ };

struct gc_line {
    char *text; /* the caller's, with room for `limit` bytes and a NUL */
    size_t limit;
    enum gc_typing typing; /* for gc_line_ask() */
    size_t length;         /* without the LF; a NUL in the line counts as any other byte */
    bool complete;         /* an LF ended it, rather than the limit or the end of the file */
};

/* Takes nothing from `fd` past the LF or the limit. `name` is for messages. */
GC_CHECKED gc_status gc_line_read(struct gc_line *line, int fd, const char *name);

/* Writes `prompt` to `out`, and reads from `in`. Even a signal restores the terminal's modes. */
GC_CHECKED gc_status gc_line_ask(struct gc_line *line, int in, int out, const char *prompt);

#endif
