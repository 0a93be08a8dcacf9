/*
 * A temporary file. It is unnamed (O_TMPFILE) or, where that is not supported, has a hidden name
 * that is removed on a signal. A function that fails sets errno.
 */
#ifndef GC_TEMPORARY_H
#define GC_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

#include "io/file/hooks.h"

enum { GC_HIDDEN_NAME_SIZE = 32 };

/* Must not be moved once created. */
struct gc_temporary {
    int fd; /* the caller closes it */
    int directory;
    char hidden[GC_HIDDEN_NAME_SIZE]; /* empty while it has no name */
    const struct gc_hooks *hooks;
    struct gc_cleanup cleanup;
};

/* An unnamed file gets `mode`, as open() would apply it. A hidden one gets 0600. */
bool gc_temporary_create(struct gc_temporary *temporary, int directory, mode_t mode,
                         const struct gc_hooks *hooks);

/* A private, unnamed file. Fails without O_TMPFILE, so it never adds an entry to the directory. */
bool gc_temporary_create_scratch(struct gc_temporary *temporary, int directory,
                                 const struct gc_hooks *hooks);

bool gc_temporary_is_hidden(const struct gc_temporary *temporary);

/* The mode that the umask, or the directory's default ACL, gives to a new file. */
bool gc_temporary_find_usual_mode(const struct gc_temporary *beside, mode_t *mode);

/*
 * Links or renames it to `leaf`, and fails with EEXIST if that exists. Unless `exclusive`, a file
 * that appears during the call may be replaced.
 */
bool gc_temporary_publish(struct gc_temporary *temporary, const char *leaf, bool exclusive);

/* Renames it to `leaf`, replacing what is there. */
bool gc_temporary_replace(struct gc_temporary *temporary, const char *leaf);

/* Tries to remove the hidden name, which may fail while the file is open. Keeps errno. */
void gc_temporary_unlink(struct gc_temporary *temporary);

/* Call it before closing the `fd` of a temporary that may be discarded. */
void gc_temporary_flush(const struct gc_temporary *temporary);

/* The last attempt to remove the hidden name. Call it after closing `fd`. */
void gc_temporary_discard(struct gc_temporary *temporary);

/* Gives up the hidden name without removing it, now or on a signal. */
void gc_temporary_forget(struct gc_temporary *temporary);

/* A random name such as a hidden temporary has. */
bool gc_make_hidden_name(char name[GC_HIDDEN_NAME_SIZE]);

/*
 * Whether a directory entry is a hidden temporary of any run, or what FUSE and NFS rename a file to
 * when it is deleted while open, as a temporary may be. A walk must skip these.
 */
bool gc_is_temporary_name(const char *leaf);

#endif
