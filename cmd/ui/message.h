/*
 * Lines on standard error. Control characters and invalid UTF-8 in them are escaped, each message
 * is one write, and every call is thread-safe and leaves gc_failure() alone.
 */
#ifndef GC_MESSAGE_H
#define GC_MESSAGE_H

#include "kernels/base/status.h"

/* Keeps a hint, to follow this thread's next error. */
void gc_hint(const char *format, ...) GC_PRINTF(1);

/* Prints gc_failure() as an error, and the hints that were kept for it. */
void gc_report_failure(void);

void gc_warn(const char *format, ...) GC_PRINTF(1);

/* Prints gc_failure() as a warning. */
void gc_warn_of_failure(void);

/* A line with no prefix, such as those of -v. */
void gc_note(const char *format, ...) GC_PRINTF(1);

/* The same on standard output, for a report. gc_flush_stdout() finds any failure. */
void gc_print(const char *format, ...) GC_PRINTF(1);

/* Part of a line on standard output, of any length. */
void gc_print_escaped(const char *text);

/* Shows a line on a terminal until the next message takes its place. "" erases it. */
void gc_show_transient(const char *text);

/* Fails if anything printed on standard output could not be written. */
GC_CHECKED gc_status gc_flush_stdout(void);

/* Whether a message would show the text as it is, with nothing escaped. */
bool gc_is_printable(const char *text);

/* Writes the text as a message would show it, up to four times as long. Returns the new end. */
char *gc_escape(char *end, const char *text);

#endif
