#include "io/tree/name.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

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
    size_t length = strlen(gc_leaf_of(path)), extra = strlen(suffix.text);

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

void gc_name_as_entry(struct gc_name *entry, const struct gc_name *directory)
{
    entry->length = directory->length - 1;
    *(char *)mempcpy(entry->text, directory->text, entry->length) = '\0';
    entry->leaf = (size_t)(gc_leaf_of(entry->text) - entry->text);
}

const char *gc_leaf_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *gc_separator_after(const char *directory)
{
    return directory[strlen(directory) - 1] == '/' ? "" : "/";
}

static locale_t utf8;

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t gc_utf8_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_utf8);
    return utf8;
}

void gc_fold_case(char *text)
{
    locale_t before = uselocale(gc_utf8_locale());

    for (size_t size; *text; text += size) {
        char upper[MB_LEN_MAX];
        wchar_t letter;

        size = mbrtowc(&letter, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});
        if (size > MB_LEN_MAX)
            size = 1;
        else if (wcrtomb(upper, (wchar_t)towupper((wint_t)letter), &(mbstate_t){0}) == size)
            memcpy(text, upper, size);
    }
    uselocale(before);
}
