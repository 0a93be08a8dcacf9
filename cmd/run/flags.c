#include "cmd/run/flags.h"

typedef struct gc_outdir_options outdir;
typedef struct gc_engine_options engine;
typedef struct gc_run_options run;

const struct gc_option gc_engine_flags[] = {
    {"backend", "NAME", "What runs the cipher", GC_CHOICE(engine, backend, gc_backend_names)},
    {"device", "N", "Which device, as `gpucrypt devices` numbers them",
     GC_NUMBER(engine, device, 0, 1023)},
    {"threads", "N", "Use N threads (default: one for each core)",
     GC_NUMBER(engine, threads, 1, GC_MAX_THREADS)},
    {0},
};

struct gc_engine_config gc_engine_options_config(const struct gc_engine_options *options)
{
    return (struct gc_engine_config){.backend = gc_backend_names[options->backend],
                                     .device = options->device.value,
                                     .threads = options->threads.value};
}

const struct gc_option gc_input_flags[] = {
    {"in", "FILE", "Read FILE (default: standard input)", GC_FILE(run, in)},
    {0},
};

const struct gc_option gc_output_flags[] = {
    {"out", "FILE", "Write FILE, if all goes well (default: standard output)", GC_FILE(run, out)},
    {0},
};

const struct gc_option gc_sync_flags[] = {
    {"sync", NULL, "Make the output durable before exiting", GC_MODE(run, sync, GC_SYNC_ALWAYS)},
    {"nosync", NULL, "Do not flush even an output that replaces a file",
     GC_MODE(run, sync, GC_SYNC_NEVER)},
    {0},
};

const struct gc_option gc_short_flags[] = {
    {"o", "FILE", "The same as -out", GC_FILE(run, out)},
    {0},
};

const struct gc_option gc_exec_flags[] = {
    {"exec", "COMMAND...", "Read the output of COMMAND, which must exit 0; give this flag last",
     GC_REST(run, exec)},
    {0},
};

const struct gc_option gc_outdir_flags[] = {
    {"outdir", "DIR", "Take each PATH, a file or a tree, to the same path below DIR",
     GC_DIRECTORY(outdir, directory)},
    {"skip-existing", NULL, "Leave the outputs that exist, to resume a run",
     GC_FLAG(outdir, skip_existing)},
    {"update", NULL, "When encrypting, redo only the files whose time or size has changed",
     GC_FLAG(outdir, update)},
    {0},
};

const struct gc_option gc_suffix_flags[] = {
    {"suffix", "TEXT", "Add this to each name, or remove it when decrypting",
     GC_TEXT(outdir, suffix)},
    {0},
};

const struct gc_option gc_walk_flags[] = {
    {"files-from", "FILE", "Also take the paths in FILE, one to a line", GC_FILE(outdir, list)},
    {"null-list", NULL, "NULs separate the paths of -files-from", GC_FLAG(outdir, null_list)},
    {"exclude", "PATTERN", "Leave out what matches, as tar does", GC_TEXTS(outdir, exclude)},
    {"follow", NULL, "Follow symbolic links in trees and lists", GC_FLAG(outdir, follow)},
    {0},
};

const struct gc_option gc_range_flags[] = {
    {"offset", "SIZE", "Decrypt from this byte of the plaintext on",
     GC_SIZE(run, offset, 0, INT64_MAX)},
    {"length", "SIZE", "Decrypt at most this many bytes", GC_SIZE(run, length, 0, INT64_MAX)},
    {0},
};

const struct gc_option gc_pipeline_flags[] = {
    {"pipeline", "NAME", "How data moves", GC_CHOICE(run, pipeline, gc_pipeline_names)},
    {"bufsize", "SIZE", "Work in chunks of SIZE; the output is the same",
     GC_SIZE(run, chunk_size, 0, GC_MAX_CHUNK_SIZE)},
    {0},
};

const struct gc_option gc_private_key_flags[] = {
    {"keys-on-gpu", NULL, "Let a private key go to a GPU, which is faster for many files",
     GC_FLAG(run, keys_on_gpu)},
    {0},
};

const struct gc_option gc_report_flags[] = {
    {"v", NULL, "Report the back end, device, pipeline, bytes and rate", GC_FLAG(run, verbose)},
    {"progress", NULL, "Show progress, on a terminal or not",
     GC_MODE(run, progress, GC_PROGRESS_ALWAYS)},
    {"quiet", NULL, "Show progress only on SIGUSR1",
     GC_MODE(run, progress, GC_PROGRESS_ON_REQUEST)},
    {0},
};

static gc_status ignore(void *context, const struct gc_option *option, const char *value)
{
    (void)context;
    (void)option;
    (void)value;
    return GC_OK;
}

#define IGNORED "Ignored", .kind = GC_OPTION_TEXT, .take = ignore

const struct gc_option gc_provider_flags[] = {
    {"rand", "FILE", IGNORED},
    {"engine", "ID", IGNORED},
    {"provider", "NAME", IGNORED},
    {"provider-path", "DIR", IGNORED},
    {"provparam", "K=V", IGNORED},
    {"propquery", "QUERY", IGNORED},
    {0},
};

gc_status gc_sole_input(const char **path, const struct gc_run_options *options,
                        const struct gc_arguments *arguments)
{
    *path = arguments->operands.count > 0 ? arguments->operands.words[0] : options->in;
    if (arguments->operands.count > 0 && options->in)
        return gc_fail(GC_ERR_ARGUMENT, "give the file once: with -in or without");
    return GC_OK;
}
