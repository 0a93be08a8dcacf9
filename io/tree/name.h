/* What an input is called below the output directory. */
#ifndef GC_TREE_NAME_H
#define GC_TREE_NAME_H

#include <limits.h>
#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

#include "kernels/base/status.h"

/* Relative, and with no part that is empty, "." or "..". A directory's is empty or ends in '/'. */
struct gc_name {
    char text[PATH_MAX + NAME_MAX + 1];
    size_t length;
    size_t leaf; /* where the part after the last slash starts */
};

struct gc_suffix {
    const char *text; /* no slash, and at most NAME_MAX bytes */
    bool remove;
};

/* Whether the path of a file has any suffix that is to be removed. */
bool gc_suffix_fits(struct gc_suffix suffix, const char *path);

/*
 * Each drops a leading "/" or "../", and refuses any other "..". The path is shorter than PATH_MAX,
 * and that of a file fits the suffix.
 */
GC_CHECKED gc_status gc_name_directory(struct gc_name *name, const char *path);
GC_CHECKED gc_status gc_name_file(struct gc_name *name, const char *path, struct gc_suffix suffix);

/* The name of a directory other than the root, as an entry of its parent: without the slash. */
void gc_name_as_entry(struct gc_name *entry, const struct gc_name *directory);

/* What follows the last slash of a path. */
const char *gc_leaf_of(const char *path);

/* What goes between a directory's path and a name in it. */
const char *gc_separator_after(const char *directory);

/* For uselocale(). It is 0 if the system has none, which leaves the thread's locale in use. */
locale_t gc_utf8_locale(void);

/* Turns UTF-8 to upper case in place, as exFAT does to compare names. Other bytes are kept. */
void gc_fold_case(char *text);

#endif
