/*
 * One request for many files at once: into a mirror below a directory, in place if the request has
 * next_params, or else only to verify them. In order: open; add each path; convert; close.
 */
#ifndef GC_CONVERT_TREE_H
#define GC_CONVERT_TREE_H

#include "io/convert/convert.h"
#include "io/tree/mirror.h"

enum gc_skip { GC_SKIP_LINK, GC_SKIP_SPECIAL, GC_SKIP_SUFFIX, GC_SKIP_OUTPUT_DIRECTORY, GC_SKIPS };

/* All but the first may be called on many threads at once. */
struct gc_tree_reports {
    void (*skipped)(void *context, const char *path, enum gc_skip reason);

    /* An existing output is kept, though it cannot be right. */
    void (*doubted)(void *context, const char *output, const char *reason);

    /* A conversion has failed, and is still open. Returns false to stop the run. */
    bool (*explain)(void *context, struct gc_conversion *conversion, gc_status status);

    /* A path has failed, and gc_failure() names it. */
    void (*failed)(void *context);

    /* A file has been replaced in place. */
    void (*replaced)(void *context, const char *path);
    void *context;
};

struct gc_tree_options {
    const char *directory; /* NULL: no mirror; take a root whatever its suffix */
    const char *suffix;    /* NULL: the format's */
    enum gc_existing existing;
    struct gc_walk_rules rules;
    struct gc_output_options output;
    struct gc_tree_reports reports;
};

struct gc_tree_counts {
    uint64_t found; /* the files to convert or keep */
    uint64_t excluded, skipped[GC_SKIPS];
    uint64_t tried, converted, kept, bytes_written;
    uint64_t failed;       /* files and directories */
    uint64_t badly_padded; /* of those */
};

struct gc_tree;

/* The request needs a meter, and must outlive the tree. Close it either way. */
GC_CHECKED gc_status gc_tree_open(struct gc_tree **tree, const struct gc_tree_options *options,
                                  const struct gc_request *request);
void gc_tree_close(struct gc_tree *tree);

/* A file, or a directory and all below it. A link to a file is followed if the user `named` it. */
GC_CHECKED gc_status gc_tree_add(struct gc_tree *tree, const char *path, bool named);

/* Call after the last path. The counts of what was found are complete from then on. */
GC_CHECKED gc_status gc_tree_end_paths(struct gc_tree *tree);

/* Fails only if the run as a whole does. The counts tell how the files went. */
GC_CHECKED gc_status gc_tree_convert(struct gc_tree *tree);

const struct gc_tree_counts *gc_tree_counts(const struct gc_tree *tree);

#endif
