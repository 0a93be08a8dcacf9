/*
 * Maps the entries of a walk to the same paths below an output directory, and decides what may be
 * written. Every input is known, and every output named, before anything is written. So no output
 * is read as an input, and what is refused does not depend on which thread comes first.
 *
 * A file is recognised by its inode, which covers hard links and mounts. Since some file systems
 * renumber inodes, an input below the output directory is also recognised by its path there.
 * In a gc_entry, `name` is the digest of its output's name, and `place` that of its own name below
 * the output directory, or zero.
 *
 * In order: open; add the entries; begin; write files, on any number of threads; finish; close.
 */
#ifndef GC_TREE_MIRROR_H
#define GC_TREE_MIRROR_H

#include "io/file/output.h"
#include "io/tree/spool.h"
#include "io/tree/writer.h"

/* What becomes of an output that is already a regular file. */
enum gc_existing { GC_EXISTING_REPLACE, GC_EXISTING_KEEP, GC_EXISTING_UPDATE };

struct gc_mirror_options {
    const char *directory; /* made if it is missing */
    struct gc_suffix suffix;
    enum gc_existing existing;
    const struct gc_hooks *hooks; /* or NULL */

    /* For GC_EXISTING_UPDATE: whether an input of one size can give an output of the other. */
    bool (*size_fits)(void *context, uint64_t input_size, uint64_t output_size);

    /* One path cannot be mirrored, as gc_failure() says. The rest go on. */
    void (*failed)(void *context);
    void *context;
};

enum { GC_MIRROR_SHARDS = 64 };

/* Must not be moved once open. */
struct gc_mirror {
    struct gc_mirror_options options;
    struct gc_tree_writer writer;
    struct gc_spool *files;

    /* io/tree's own */
    struct gc_spool directories;
    struct gc_set inputs;  /* inodes and places of all that was found, and of links on the way */
    struct gc_set earlier; /* inodes of the outputs that were there, unless they are all replaced */
    struct gc_set file_names; /* of the outputs, each with its position in `files` */
    struct gc_set directory_names;
    struct gc_set added;  /* pairs of a directory and its output's name */
    struct gc_set unmade; /* names of the directories that could not be made */

    struct gc_id own_place;                          /* that of the output directory itself */
    char real_directory[PATH_MAX];                   /* the output directory's, or empty */
    char last_prefix[PATH_MAX], last_real[PATH_MAX]; /* caches realpath() */
    char last_root[PATH_MAX];                        /* its parents have been added */

    /* From the inode of each output that the run has made or met to its position in `files`. */
    struct gc_mirror_shard {
        pthread_mutex_t lock;
        struct gc_set outputs;
    } shards[GC_MIRROR_SHARDS];
};

/* The files to write are added to `files`. Close it either way. */
GC_CHECKED gc_status gc_mirror_open(struct gc_mirror *mirror,
                                    const struct gc_mirror_options *options,
                                    struct gc_spool *files);
void gc_mirror_close(struct gc_mirror *mirror);

/* Records an entry that gets no output, so that no output replaces it. */
GC_CHECKED gc_status gc_mirror_protect(struct gc_mirror *mirror, const struct gc_walk_entry *found);

/* Adds a regular file that fits the suffix. *pending tells whether it will need converting. */
GC_CHECKED gc_status gc_mirror_add_file(struct gc_mirror *mirror, const struct gc_walk_entry *found,
                                        bool *pending);

enum gc_directory_verdict {
    GC_DIRECTORY_ADDED,
    GC_DIRECTORY_DECLINED, /* it was added before, or its failure has been reported */
    GC_DIRECTORY_IS_OUTPUT,
};

GC_CHECKED gc_status gc_mirror_add_directory(struct gc_mirror *mirror,
                                             const struct gc_walk_entry *found,
                                             enum gc_directory_verdict *verdict);

/* Makes the directories. */
GC_CHECKED gc_status gc_mirror_begin(struct gc_mirror *mirror);

/* Gives the directories their final modes and times; with GC_SYNC_ALWAYS, durably. */
GC_CHECKED gc_status gc_mirror_finish(struct gc_mirror *mirror, enum gc_sync sync);

/* Whether the regular file `output` is to be left as the output of `input`. */
bool gc_mirror_keeps(const struct gc_mirror *mirror, const struct gc_entry *input,
                     const struct stat *output);

#endif
