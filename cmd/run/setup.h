/*
 * What the files of a run share: the engine, the password, the guarded files and the progress
 * line. A command begins a run, gathers its keys, hands one request to gc_run_convert(), and ends.
 */
#ifndef GC_SETUP_H
#define GC_SETUP_H

#include "cmd/run/flags.h"
#include "cmd/run/producer.h"
#include "io/convert/convert.h"

struct gc_run {
    /* The command sets these, and zeroes the rest. */
    const struct gc_run_options *options;
    bool takes_bare_input;  /* one operand may stand for -in */
    bool paths_only;        /* the operands are always a tree's paths: there is no -in or -outdir */
    bool discard;           /* verify the data and open no output */
    const char *text_flags; /* set if the output is binary: the flags that would make it text */
    const char *tree_note;  /* if set, a run over more than one file prints this warning */
    struct gc_output *side_output; /* if set, it is committed just before the output */

    /* If set, it stacks a filter on the one output, below those of the request. */
    gc_status (*push_filter)(struct gc_sink **top);

    /* If set, it calls gc_hint() for a file that has failed. `path` is NULL if it has none. */
    void (*advise)(void *context, struct gc_conversion *conversion, const char *path,
                   gc_status status);

    /* For a request with next_params: called for each file that is done, on any thread. */
    void (*replaced)(struct gc_run *run, const char *path);
    void *context;

    const char *in; /* the one input; NULL for standard input or a tree */
    bool is_tree;
    struct gc_words paths; /* the inputs of a tree */
    struct gc_conversion single;
    struct gc_producer producer;

    struct gc_engine *engine;
    struct gc_progress progress;
    struct gc_guarded_file *guarded;
    size_t guarded_count;
    bool reads_stdin; /* one of those is standard input */

    pthread_mutex_t lock; /* over the password */
    char *password;
    struct gc_outcome password_outcome;
};

/* Refuses later outputs that are this file ("-" is standard input). `role`: "an identity file". */
GC_CHECKED gc_status gc_run_guard(struct gc_run *run, const char *path, const char *role);
GC_CHECKED gc_status gc_run_guard_inode(struct gc_run *run, const struct stat *file,
                                        const char *role);

/* The options for an output of this run, with the files that are guarded so far. */
struct gc_output_options gc_run_output_options(const struct gc_run *run);

/*
 * The password, from the flags or else by asking. Thread-safe: only the first call reads it, and
 * the others get the same result. One that a flag gives may stand ahead of the data on standard
 * input, so it must be fetched before gc_run_convert().
 */
GC_CHECKED gc_status gc_run_password(struct gc_run *run, const struct gc_prompt *prompt,
                                     const char **password);

/* Lets the command add hints to a file's failure. Returns `status`, with its text. */
GC_CHECKED gc_status gc_run_advise(struct gc_run *run, struct gc_conversion *conversion,
                                   const char *path, gc_status status);

/* The lines of -v. `pipeline` may be NULL. */
void gc_run_report(struct gc_run *run, const char *pipeline, uint64_t bytes_read,
                   uint64_t bytes_written);

#endif
