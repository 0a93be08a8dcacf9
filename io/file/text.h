/* What the readers of text files share. */
#ifndef GC_TEXT_H
#define GC_TEXT_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Editors on Windows start UTF-8 with it. */
#define GC_BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool gc_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool gc_starts_with_any_case(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* The size of the byte-order mark that some bytes start with, or 0. */
static inline size_t gc_mark_size(const void *bytes, size_t size)
{
    size_t mark = strlen(GC_BYTE_ORDER_MARK);
    return size >= mark && memcmp(bytes, GC_BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
}

#endif
