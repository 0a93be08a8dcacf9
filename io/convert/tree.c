/* Finds a tree's files. */
#include <stdlib.h>
#include <string.h>

#include "io/convert/tree_state.h"

static void report_path(void *context)
{
    struct gc_tree *tree = context;

    tree->counts.failed++;
    tree->options.reports.failed(tree->options.reports.context);
}

static void report_skipped(struct gc_tree *tree, const char *path, enum gc_skip reason)
{
    tree->counts.skipped[reason]++;
    tree->options.reports.skipped(tree->options.reports.context, path, reason);
}

static gc_status skip(struct gc_tree *tree, const struct gc_walk_entry *found, enum gc_skip reason)
{
    report_skipped(tree, found->path, reason);
    return tree->mirror ? gc_mirror_protect(tree->mirror, found) : GC_OK;
}

/* A file that two paths lead to is replaced once. Each hard link is kept, to be refused by name. */
static gc_status add_unmirrored(struct gc_tree *tree, const struct gc_walk_entry *found,
                                bool *added)
{
    struct gc_entry entry;
    gc_status status = GC_OK;

    gc_entry_init(&entry, found);
    if (tree->request->next_params && found->stat.st_nlink == 1) {
        *added = !gc_set_has(&tree->seen, entry.id);
        status = gc_set_add(&tree->seen, entry.id);
    }
    return status == GC_OK && *added ? gc_spool_add(&tree->files, &entry) : status;
}

static gc_status visit(void *context, const struct gc_walk_entry *found)
{
    struct gc_tree *tree = context;
    mode_t mode = found->stat.st_mode;
    bool pending = true;

    if (S_ISDIR(mode))
        return GC_OK;
    if (!S_ISREG(mode))
        return skip(tree, found, S_ISLNK(mode) ? GC_SKIP_LINK : GC_SKIP_SPECIAL);
    if (!gc_suffix_fits(tree->suffix, found->path) && (tree->mirror || !found->is_root))
        return skip(tree, found, GC_SKIP_SUFFIX);
    gc_status status = tree->mirror ? gc_mirror_add_file(tree->mirror, found, &pending)
                                    : add_unmirrored(tree, found, &pending);

    /* All the files together may repay waking a GPU, though no one of them does. */
    if (pending)
        gc_engine_expect(tree->request->transfer.engine, (uint64_t)found->stat.st_size);
    return status;
}

static gc_status enter(void *context, const struct gc_walk_entry *found, bool *wanted)
{
    struct gc_tree *tree = context;
    enum gc_directory_verdict verdict;
    gc_status status = gc_mirror_add_directory(tree->mirror, found, &verdict);

    if (verdict == GC_DIRECTORY_IS_OUTPUT && !tree->mirror->writer.is_new)
        report_skipped(tree, found->path, GC_SKIP_OUTPUT_DIRECTORY);
    *wanted = verdict == GC_DIRECTORY_ADDED;
    return status;
}

static bool size_fits(void *context, uint64_t input_size, uint64_t output_size)
{
    const struct gc_tree *tree = context;
    const struct gc_key *key = tree->sample_key;

    if (!key || gc_key_cipher(key)->mode == GC_MODE_WRAP)
        return true;
    if (tree->request->transfer.pad && gc_cipher_pads(gc_key_cipher(key)))
        input_size = gc_round_up(input_size + 1, gc_key_framing(key)->in_unit);
    return output_size == tree->header_size + gc_key_output_size(key, input_size);
}

/* Behind a filter or zstd, an output's size is not derived. */
static gc_status sample_header(struct gc_tree *tree)
{
    const struct gc_request *request = tree->request;
    struct gc_header header = {0};

    if (tree->options.existing != GC_EXISTING_UPDATE || request->filters || request->compression)
        return GC_OK;
    gc_status status = request->format->write_header(&tree->sample_key, &header, request->params);
    tree->header_size = header.size;
    free(header.bytes);
    return status;
}

static gc_status open_mirror(struct gc_tree *tree)
{
    struct gc_mirror_options options = {.directory = tree->options.directory,
                                        .suffix = tree->suffix,
                                        .existing = tree->options.existing,
                                        .hooks = tree->options.output.hooks,
                                        .size_fits = size_fits,
                                        .failed = report_path,
                                        .context = tree};

    if (!(tree->mirror = malloc(sizeof *tree->mirror)))
        return gc_fail_memory();
    gc_status status = gc_mirror_open(tree->mirror, &options, &tree->files);
    tree->files.directory = tree->mirror->writer.fd;
    return status == GC_OK ? sample_header(tree) : status;
}

gc_status gc_tree_open(struct gc_tree **tree, const struct gc_tree_options *options,
                       const struct gc_request *request)
{
    struct gc_tree *made = *tree = malloc(sizeof *made);

    if (!made)
        return gc_fail_memory();
    *made = (struct gc_tree){
        .options = *options,
        .request = request,
        .suffix = {options->suffix ? options->suffix : made->usual_suffix,
                   .remove = request->direction == GC_DECRYPT},
        .files = {.directory = -1, .hooks = options->output.hooks},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    snprintf(made->usual_suffix, sizeof made->usual_suffix, "%s%s",
             request->compression ? GC_COMPRESSED_SUFFIX : "", request->format->suffix);
    struct gc_walk_visitor visitor = {visit, options->directory ? enter : NULL, report_path, made};
    gc_status status = gc_walk_create(&made->walk, &options->rules, &visitor,
                                      gc_engine_workers(request->transfer.engine));
    return status == GC_OK && options->directory ? open_mirror(made) : status;
}

void gc_tree_close(struct gc_tree *tree)
{
    if (!tree)
        return;
    gc_walk_destroy(tree->walk);
    gc_spool_close(&tree->files);
    gc_set_clear(&tree->seen);
    if (tree->mirror)
        gc_mirror_close(tree->mirror);
    free(tree->mirror);
    gc_key_destroy(tree->sample_key);
    free(tree);
}

gc_status gc_tree_add(struct gc_tree *tree, const char *path, bool named)
{
    return gc_walk_path(tree->walk, path, named);
}

gc_status gc_tree_end_paths(struct gc_tree *tree)
{
    gc_status status = gc_walk_finish(tree->walk);

    tree->counts.found = tree->files.count;
    tree->counts.excluded = gc_walk_excluded_count(tree->walk);
    tree->request->transfer.meter->total += tree->files.total_size;
    return status;
}

const struct gc_tree_counts *gc_tree_counts(const struct gc_tree *tree)
{
    return &tree->counts;
}
