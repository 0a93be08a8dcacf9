/* A command to suggest in a hint, which a shell reads back as it was meant. */
#ifndef GC_SHELL_LINE_H
#define GC_SHELL_LINE_H

#include "kernels/base/status.h"

/* Zeroed, it is empty; what does not fit is left out whole. */
struct gc_shell_line {
    char text[GC_FAILURE_SIZE];
};

/* Each adds a space and then: our own words as they are; a user's word, quoted if it needs it. */
void gc_shell_add(struct gc_shell_line *line, const char *format, ...) GC_PRINTF(2);
void gc_shell_add_quoted(struct gc_shell_line *line, const char *word);

#endif
