/*
 * A file that vanishes unless it is given a name. It has none at all (O_TMPFILE) or, where the
 * system cannot do that, a hidden one that a signal removes. What fails here sets errno.
 */
#ifndef GC_TEMPORARY_H
#define GC_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

#include "io/file/hooks.h"

/* Must not be moved once created. */
struct gc_temporary {
    int fd; /* the caller closes it */
    int directory;
    char hidden[32]; /* empty while it has no name */
    const struct gc_hooks *hooks;
    struct gc_cleanup cleanup;
};

/* An unnamed file gets `mode`, as open() would apply it. A hidden one gets 0600. */
bool gc_temporary_create(struct gc_temporary *temporary, int directory, mode_t mode,
                         const struct gc_hooks *hooks);

/* A private file that will never be named, so that it need not stay hidden. */
bool gc_temporary_create_scratch(struct gc_temporary *temporary, int directory,
                                 const struct gc_hooks *hooks);

bool gc_temporary_is_hidden(const struct gc_temporary *temporary);

/* The mode that the umask, or the directory's default ACL, gives to a new file. */
bool gc_temporary_find_usual_mode(const struct gc_temporary *beside, mode_t *mode);

/* Each gives it the name `leaf`. The first fails with EEXIST where the second replaces. */
bool gc_temporary_name(struct gc_temporary *temporary, const char *leaf);
bool gc_temporary_replace(struct gc_temporary *temporary, const char *leaf);

/* Removes the hidden name, if there is one. Keeps errno. */
void gc_temporary_unlink(struct gc_temporary *temporary);

/*
 * Whether a directory entry is a hidden temporary of any run, or what FUSE and NFS rename a file to
 * when it is deleted while open, as a scratch file is. A walk must skip these.
 */
bool gc_is_temporary_name(const char *leaf);

#endif
