#include "io/tree/name.h"

#include <string.h>

bool gc_suffix_fits(struct gc_suffix suffix, const char *path)
{
    size_t length = strlen(path), wanted = strlen(suffix.text);

    return !suffix.remove || (length >= wanted && strcmp(path + length - wanted, suffix.text) == 0);
}

/* "", "." or "..". */
static bool is_dots(const char *part, size_t length)
{
    return length <= 2 && strncmp(part, "..", length) == 0;
}

gc_status gc_name_directory(struct gc_name *name, const char *path)
{
    char *end = name->text;

    for (const char *part = path; *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        if (!is_dots(part, length)) {
            end = mempcpy(end, part, length);
            *end++ = '/';
        } else if (length == 2 && end > name->text) {
            return gc_fail(GC_ERR_ARGUMENT, "%s: \"..\" is allowed only at the start of a path",
                           path);
        }
        part += length;
    }
    *end = '\0';
    name->leaf = name->length = (size_t)(end - name->text);
    return GC_OK;
}

gc_status gc_name_file(struct gc_name *name, const char *path, struct gc_suffix suffix)
{
    const char *slash = strrchr(path, '/');
    size_t length = strlen(slash ? slash + 1 : path), extra = strlen(suffix.text);

    gc_status status = gc_name_directory(name, path);
    if (status != GC_OK)
        return status;
    name->leaf = name->length - 1 - length;

    char *leaf = name->text + name->leaf;
    if (!suffix.remove)
        memcpy(leaf + length, suffix.text, extra);
    length = suffix.remove ? length - extra : length + extra;
    leaf[length] = '\0';
    name->length = name->leaf + length;
    if (is_dots(leaf, length))
        return gc_fail(GC_ERR_ARGUMENT, "%s: no file name is left without the suffix", path);
    return GC_OK;
}
