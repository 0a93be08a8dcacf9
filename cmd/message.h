/*
 * Lines on standard error. Control characters and invalid UTF-8 in them are escaped, each message
 * is one write, and every call is thread-safe and leaves gc_failure() alone.
 */
#ifndef GC_MESSAGE_H
#define GC_MESSAGE_H

#include "kernels/status.h"

/* Keeps a hint, to follow this thread's next error. */
void gc_hint(const char *format, ...) GC_PRINTF(1);

/* Prints gc_failure() as an error, and the hints that were kept for it. */
void gc_report_failure(void);

void gc_warn(const char *format, ...) GC_PRINTF(1);

/* A line with no prefix, such as those of -v. */
void gc_note(const char *format, ...) GC_PRINTF(1);

/* The same on standard output, for a report. gc_flush_stdout() finds any failure. */
void gc_print(const char *format, ...) GC_PRINTF(1);

/* Shows a line on a terminal until the next message takes its place. "" erases it. */
void gc_show_transient(const char *text);

/* Fails if anything printed on standard output could not be written. */
GC_CHECKED gc_status gc_flush_stdout(void);

/* A command to suggest in a hint. Zeroed, it is empty; what does not fit is left out whole. */
struct gc_shell_line {
    char text[GC_FAILURE_SIZE];
};

/* Each adds a space and then: our own words as they are; a user's word, quoted if it needs it. */
void gc_shell_add(struct gc_shell_line *line, const char *format, ...) GC_PRINTF(2);
void gc_shell_add_quoted(struct gc_shell_line *line, const char *word);

#endif
