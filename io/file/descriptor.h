/* File descriptor helpers that inputs and outputs share. */
#ifndef GC_DESCRIPTOR_H
#define GC_DESCRIPTOR_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#include "kernels/base/status.h"

/*
 * Call before opening anything. If descriptor 0, 1 or 2 is closed, the next file would get its
 * number and receive our output or messages. This opens a descriptor there that fails when used.
 */
GC_CHECKED gc_status gc_occupy_standard_descriptors(void);

static inline bool gc_is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool gc_is_unchanged(const struct stat *a, const struct stat *b)
{
    return gc_is_same_inode(a, b) && a->st_nlink == b->st_nlink && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Whether the path is NULL or "-", which stand for standard input or output. */
bool gc_is_standard_stream(const char *path);

/* Whether reading this path would use up standard input, as /dev/stdin on a pipe does. */
bool gc_is_stdin(const char *path);

/* Whether this path names the same file as standard output. */
bool gc_is_stdout(const char *path);

/* Gives a pipe a larger buffer if the system allows: fewer, longer reads and writes. */
void gc_widen_pipe(int fd, const struct stat *stat);

/* Whether an errno means "not permitted" or "not supported", as opposed to a real failure. */
bool gc_is_refusal(int error);

/* Whether the file is on a FUSE file system. Keeps errno. */
bool gc_is_on_fuse(int fd);

/* Each of these sets errno when it fails. */

/*
 * Opens a user's path, or returns -1. /dev/fd/N is accepted only if we inherited N: a descriptor
 * that we opened ourselves may be the input, and must not be read as a password or a key.
 */
int gc_open_to_read(const char *path);

/* Waits for poll() events. Fails with ECANCELED once `cancel_fd`, unless -1, is readable. */
bool gc_wait_for(int fd, short events, int cancel_fd);

/* Closes a duplicate: NFS and FUSE may report a failed write only at a close. */
bool gc_check_close(int fd);

/* An unbuffered stream that owns `fd`, or NULL. */
FILE *gc_unbuffered_stream(int fd, const char *mode);

#endif
