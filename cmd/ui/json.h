/* JSON on standard output. gc_flush_stdout() finds any failure. */
#ifndef GC_JSON_H
#define GC_JSON_H

/*
 * Prints `before` as it is, and then `text` as a string of ASCII, or null if it is NULL. A byte
 * that is not UTF-8 becomes a lone surrogate, U+DC80 to U+DCFF, as in Python's file names.
 */
void gc_json_string(const char *before, const char *text);

#endif
