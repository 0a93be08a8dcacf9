#include "io/tree/list.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "io/file/text.h"

struct list {
    const char *name;
    char separator;
    gc_status (*visit)(void *context, const char *path);
    void *context;

    uint64_t number; /* of the entry in `text` */
    size_t length;
    char text[PATH_MAX];
};

static gc_status end_entry(struct list *list)
{
    char *path = list->text, *end = path + list->length;

    list->number++;
    list->length = 0;
    *end = '\0';
    if (list->separator == '\n') {
        path += gc_mark_size(path, (size_t)(end - path)); /* on any line: lists get joined */
        while (end > path && end[-1] == '\r')
            *--end = '\0';
        if (path[strspn(path, " \t")] == '\0')
            return GC_OK;
    }
    return *path ? list->visit(list->context, path) : GC_OK;
}

static gc_status take(struct list *list, char byte)
{
    if (byte == list->separator)
        return end_entry(list);
    if (byte == '\0')
        return gc_fail(GC_ERR_FORMAT,
                       "%s: line %" PRIu64 " holds a NUL; give -null-list if NULs separate the "
                       "paths, or save the list as UTF-8 if it is UTF-16",
                       list->name, list->number);
    if (list->length == sizeof list->text - 1)
        return gc_fail(GC_ERR_FORMAT, "%s: entry %" PRIu64 " is longer than a path can be",
                       list->name, list->number);
    list->text[list->length++] = byte;
    return GC_OK;
}

gc_status gc_list_read(struct gc_source *source, char separator,
                       gc_status (*visit)(void *context, const char *path), void *context)
{
    struct list list = {source->name, separator, visit, context, .number = 1};
    uint8_t bytes[16384];
    size_t got;
    gc_status status;

    do {
        status = gc_source_read_some(source, bytes, sizeof bytes, &got);
        for (size_t i = 0; status == GC_OK && i < got; i++)
            status = take(&list, (char)bytes[i]);
    } while (status == GC_OK && got > 0);
    return status == GC_OK ? end_entry(&list) : status;
}
