/* The flags that commands share, and the settings that they fill. */
#ifndef GC_FLAGS_H
#define GC_FLAGS_H

#include "cmd/run/password.h"
#include "cmd/ui/progress.h"

/* An index of gc_backend_names, of which these are the first. */
enum gc_backend_choice { GC_CHOOSE_AUTO, GC_CHOOSE_CPU };

struct gc_engine_options {
    enum gc_backend_choice backend;
    struct gc_number device, threads;
};

/* Over a struct gc_engine_options: -backend, -device, -threads. */
extern const struct gc_option gc_engine_flags[];

struct gc_engine_config gc_engine_options_config(const struct gc_engine_options *options);

struct gc_outdir_options {
    const char *directory, *suffix, *list;
    struct gc_words exclude;
    bool null_list, follow, skip_existing, update;
};

/* Each over a struct gc_outdir_options. */
extern const struct gc_option gc_outdir_flags[]; /* -outdir, -skip-existing, -update */
extern const struct gc_option gc_suffix_flags[]; /* -suffix */
extern const struct gc_option gc_walk_flags[];   /* -files-from, -null-list, -exclude, -follow */

struct gc_run_options {
    const char *in, *out;
    char **exec;
    struct gc_outdir_options tree;
    enum gc_sync sync;
    struct gc_number offset, length;
    struct gc_password_options password;
    struct gc_engine_options engine;
    enum gc_pipeline pipeline;
    struct gc_number chunk_size;
    bool keys_on_gpu;
    bool verbose;
    enum gc_progress_mode progress;
};

/* Each over a struct gc_run_options. */
extern const struct gc_option gc_input_flags[];       /* -in */
extern const struct gc_option gc_output_flags[];      /* -out */
extern const struct gc_option gc_sync_flags[];        /* -sync, -nosync */
extern const struct gc_option gc_short_flags[];       /* -o */
extern const struct gc_option gc_exec_flags[];        /* -exec */
extern const struct gc_option gc_range_flags[];       /* -offset, -length */
extern const struct gc_option gc_pipeline_flags[];    /* -pipeline, -bufsize */
extern const struct gc_option gc_private_key_flags[]; /* -keys-on-gpu */
extern const struct gc_option gc_report_flags[];      /* -v, -progress, -quiet */

/* -provider, -rand and the like, which every OpenSSL command takes and which we ignore. */
extern const struct gc_option gc_provider_flags[];

/* For a command that takes its one input as -in or as an operand. NULL if it has neither. */
GC_CHECKED gc_status gc_sole_input(const char **path, const struct gc_run_options *options,
                                   const struct gc_arguments *arguments);

/* Rows for the groups of a command whose settings, S, have a gc_run_options named `run`. */
/* clang-format off */
#define GC_SYNC_GROUP(S) {"Files", gc_sync_flags, offsetof(S, run)}
#define GC_FILE_GROUPS(S) \
    {"Files", gc_input_flags, offsetof(S, run)}, \
    {"Files", gc_output_flags, offsetof(S, run)}, \
    GC_SYNC_GROUP(S)
#define GC_SHORT_GROUP(S) {"Files", gc_short_flags, offsetof(S, run)}
#define GC_EXEC_GROUP(S) {"Files", gc_exec_flags, offsetof(S, run)}
#define GC_RANGE_GROUP(S) {"Files", gc_range_flags, offsetof(S, run)}
#define GC_WALK_GROUP(S) {"Many files", gc_walk_flags, offsetof(S, run.tree)}
#define GC_TREE_GROUP(S) \
    {"Many files", gc_outdir_flags, offsetof(S, run.tree)}, \
    {"Many files", gc_suffix_flags, offsetof(S, run.tree)}, \
    GC_WALK_GROUP(S)
#define GC_PASSWORD_GROUP(S) {"Password", gc_password_flags, offsetof(S, run.password)}
#define GC_PRIVATE_KEY_GROUP(S) {"Speed", gc_private_key_flags, offsetof(S, run)}
#define GC_ENGINE_GROUPS(S) \
    {"Speed", gc_engine_flags, offsetof(S, run.engine)}, \
    {"Messages", gc_report_flags, offsetof(S, run)}
#define GC_RUN_GROUPS(S) \
    {"Speed", gc_engine_flags, offsetof(S, run.engine)}, \
    {"Speed", gc_pipeline_flags, offsetof(S, run)}, \
    {"Messages", gc_report_flags, offsetof(S, run)}
#define GC_OPENSSL_GROUP(flags) {"For scripts written for OpenSSL", flags, 0}
/* clang-format on */

#endif
