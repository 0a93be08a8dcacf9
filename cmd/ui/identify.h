/* Telling an age file from one of `enc`, without a key. */
#ifndef GC_IDENTIFY_H
#define GC_IDENTIFY_H

#include "cmd/ui/shell_line.h"
#include "io/file/input.h"
#include "io/format/table.h"

struct gc_kind {
    const struct gc_format *format; /* NULL if unknown */
    bool base64;                    /* plain base64; age's armor is a part of its format */
};

/* It only peeks, but may stack a base64 decoder. */
GC_CHECKED gc_status gc_identify(struct gc_kind *kind, struct gc_input *input);

/* Adds the command that opens a known format, with these flags for its key or cipher. */
void gc_shell_add_opener(struct gc_shell_line *line, struct gc_kind kind, const char *path,
                         const char *flags);

#endif
