#include "cmd/run/paths.h"

#include "io/tree/list.h"

struct gc_walk_rules gc_run_walk_rules(const struct gc_run *run)
{
    const struct gc_outdir_options *flags = &run->options->tree;

    return (struct gc_walk_rules){.follow = flags->follow,
                                  .exclude = flags->exclude.words,
                                  .exclude_count = flags->exclude.count};
}

gc_status gc_run_open_list(struct gc_run *run, struct gc_input *list)
{
    const char *path = run->options->tree.list;

    if (!path)
        return GC_OK;
    gc_status status = gc_input_open(list, path);
    return status == GC_OK ? gc_run_guard(run, path, "the list of files") : status;
}

struct visitor {
    gc_path_visitor *visit;
    void *context;
};

static gc_status visit_listed(void *context, const char *path)
{
    const struct visitor *visitor = context;

    return visitor->visit(visitor->context, path, false);
}

gc_status gc_run_visit_paths(const struct gc_run *run, struct gc_input *list,
                             gc_path_visitor *visit, void *context)
{
    char separator = run->options->tree.null_list ? '\0' : '\n';
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < run->paths.count; i++)
        status = visit(context, run->paths.words[i], true);
    if (status != GC_OK || !list->source)
        return status;
    return gc_list_read(list->source, separator, visit_listed, &(struct visitor){visit, context});
}
