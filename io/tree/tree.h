/*
 * Files and trees on their way into one directory. Every input is found, and every output named,
 * before anything is written. So no output is ever met as an input, and what is refused does not
 * depend on which thread comes first.
 *
 * In order: open; add each path; begin; take files, on any number of threads; finish; close.
 */
#ifndef GC_TREE_H
#define GC_TREE_H

#include <pthread.h>

#include "io/file/input.h"
#include "io/file/output.h"
#include "io/tree/cursor.h"
#include "io/tree/spool.h"

struct gc_tree_options {
    const char *directory; /* made if it is missing */
    struct gc_suffix suffix;
    bool skip_existing;
    const struct gc_hooks *hooks; /* or NULL */

    /* Add calls this for each file, unless skip_existing finds its output. */
    void (*pending)(void *context, uint64_t size);

    /* Add, begin and finish go on past a bad path. It is in gc_failure() when this is called. */
    void (*failed)(void *context);
    void (*skipped)(void *context, const char *path, const char *reason);
    void *context;
};

/* Must not be moved once open. */
struct gc_tree {
    struct gc_tree_options options;
    uint64_t size; /* of all the files */
    struct gc_spool files, directories;

    /* io/tree's own */
    int fd;
    struct gc_id id;
    bool is_new;
    struct gc_cursor cursor;
    char last_path[PATH_MAX];
    struct gc_set inputs;  /* all that the paths hold, skipped or not, and the links on their way */
    struct gc_set earlier; /* with skip_existing, the outputs that were there already */
    struct gc_set names;   /* of the outputs */
    struct gc_set pairs;   /* of an input and its output's name */
    struct gc_set unmade;  /* the inputs of directories that could not be made */

    pthread_mutex_t lock;  /* over `files` and `outputs`, once begun */
    struct gc_set outputs; /* the files that this run has made, replaced or left in their place */
};

/* Close it either way. */
GC_CHECKED gc_status gc_tree_open(struct gc_tree *tree, const struct gc_tree_options *options);
void gc_tree_close(struct gc_tree *tree);

/* A file, or a directory and all below it. What has been added already is not added again. */
GC_CHECKED gc_status gc_tree_add(struct gc_tree *tree, const char *path);

/* Makes the directories, and leaves them open to their owner. */
GC_CHECKED gc_status gc_tree_begin(struct gc_tree *tree);

/* Gives the directories their modes and times; with GC_SYNC_ALWAYS, durably. */
GC_CHECKED gc_status gc_tree_finish(struct gc_tree *tree, enum gc_sync sync);

/* The file that one thread is working on. It must outlive that file's input and output. */
struct gc_tree_file {
    struct gc_entry entry;
    struct gc_name name;
    struct gc_cursor cursor;
    const char *doubt; /* why an output that is left may be wrong, or NULL */
    bool is_free;      /* nothing had the name when it was admitted */
    char shown[PATH_MAX + sizeof(struct gc_name)]; /* the output's path, for messages */
};

void gc_tree_file_init(struct gc_tree_file *file, const struct gc_tree *tree);
void gc_tree_file_release(struct gc_tree_file *file);

GC_CHECKED gc_status gc_tree_next(struct gc_tree *tree, struct gc_tree_file *file, bool *found);

/* Fails if the output may not be written. *done is set if an earlier run has left nothing to do. */
GC_CHECKED gc_status gc_tree_admit(struct gc_tree *tree, struct gc_tree_file *file, bool *done);

GC_CHECKED gc_status gc_tree_open_input(const struct gc_tree_file *file, struct gc_input *input);
GC_CHECKED gc_status gc_tree_open_output(struct gc_tree *tree, struct gc_tree_file *file,
                                         struct gc_output *output,
                                         const struct gc_output_options *options);

/* For io/tree. */

/* Opens what the entry was made from, and fails if something else has its name by now. */
GC_CHECKED gc_status gc_entry_open(const struct gc_entry *entry, int *fd);

/* What goes between a directory's path and a name in it. */
const char *gc_separator_after(const char *directory);

#endif
