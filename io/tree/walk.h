/*
 * The walker: visits files and trees, and writes nothing. Each directory is visited before its
 * entries, and its subdirectories after its other entries, which is an order that tar can restore.
 * Entries are examined on many threads, but every callback runs on the caller's.
 */
#ifndef GC_TREE_WALK_H
#define GC_TREE_WALK_H

#include "io/tree/set.h"
#include "kernels/base/workers.h"

/* Valid during a callback. */
struct gc_walk_entry {
    const char *path;  /* shorter than PATH_MAX */
    size_t plain_from; /* past this offset, the path has no link, "." or ".." */
    struct stat stat;  /* of the target, if a link was followed */
    struct gc_id link; /* the link that was followed, or zero */
    bool is_root;      /* it was given to gc_walk_path() */
};

struct gc_walk_rules {
    bool follow; /* every symbolic link; a loop or a dangling link is then a failure */

    /* Patterns with the meaning of tar's --exclude. An excluded directory is not read. */
    const char *const *exclude;
    size_t exclude_count;

    bool one_file_system;  /* a mount point below a path is visited, but not read */
    bool with_temporaries; /* visit even the hidden files of unfinished outputs */
};

/* A status other than GC_OK ends the walk. */
struct gc_walk_visitor {
    /* Each entry of any type, apart from those that are excluded and from hidden temporaries. */
    gc_status (*visit)(void *context, const struct gc_walk_entry *entry);

    /* If set, it may decline a directory. It runs ahead of the visits of earlier entries. */
    gc_status (*enter)(void *context, const struct gc_walk_entry *directory, bool *wanted);

    /* A path could not be read, as gc_failure() says. The walk goes on. */
    void (*failed)(void *context);
    void *context;
};

struct gc_walk;

GC_CHECKED gc_status gc_walk_create(struct gc_walk **walk, const struct gc_walk_rules *rules,
                                    const struct gc_walk_visitor *visitor,
                                    struct gc_workers *workers);
void gc_walk_destroy(struct gc_walk *walk); /* NULL is harmless */

/* Walks one path. With `follow_to_file`, a path that is a link to a regular file is followed. */
GC_CHECKED gc_status gc_walk_path(struct gc_walk *walk, const char *path, bool follow_to_file);

/* Makes the visits that are still due. Call it after the last path. */
GC_CHECKED gc_status gc_walk_finish(struct gc_walk *walk);

/* Whether the rules leave out this path, which need not exist. */
bool gc_walk_excludes(const struct gc_walk *walk, const char *path);

uint64_t gc_walk_excluded_count(const struct gc_walk *walk);

#endif
