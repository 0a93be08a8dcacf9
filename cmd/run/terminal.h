/* Talking to the user on /dev/tty, or without one, on standard input if that is a terminal. */
#ifndef GC_TERMINAL_H
#define GC_TERMINAL_H

#include "cmd/run/line.h"

/* Fills the line. It fails if the answer is longer, or if the input ends first. */
GC_CHECKED gc_status gc_terminal_ask(struct gc_line *line, const char *format, ...) GC_PRINTF(2);

/* Shows a secret where no redirection of standard error can capture it. */
GC_CHECKED gc_status gc_terminal_show(const char *before, const char *secret, const char *after);

#endif
