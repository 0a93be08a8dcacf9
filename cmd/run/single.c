#include "cmd/run/single.h"

#include <inttypes.h>
#include <unistd.h>

#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "io/file/text.h"

/* A file of at most this size is done before its progress could be shown. */
#define BRIEF_SIZE (64 * GC_KIB)

static struct gc_run *run_of(struct gc_conversion *conversion)
{
    return (struct gc_run *)((char *)conversion - offsetof(struct gc_run, single));
}

static gc_status refuse_terminal(const struct gc_run *run, int fd)
{
    if (!run->text_flags || !isatty(fd))
        return GC_OK;
    return gc_fail(GC_ERR_ARGUMENT, "binary output is not written to a terminal; use %s or -out",
                   run->text_flags);
}

gc_status gc_run_single_begin(struct gc_run *run)
{
    const struct gc_run_options *options = run->options;
    struct gc_input *input = &run->single.input;
    gc_status status = GC_OK;

    if (options->verbose && options->chunk_size.given)
        gc_note("bufsize=%" PRIu64, options->chunk_size.value);
    else if (options->verbose)
        gc_note("bufsize=auto");
    if (!run->discard && gc_is_standard_stream(options->out))
        status = refuse_terminal(run, STDOUT_FILENO);
    if (status != GC_OK || input->source || options->exec)
        return status;

    /* Standard input is opened later, since the password may come first on it. */
    if (!run->in)
        return gc_run_guard(run, "-", "the input");
    status = gc_input_open(input, run->in);
    return status == GC_OK ? gc_run_guard_inode(run, &input->stat, "the input") : status;
}

static void start_progress(struct gc_run *run)
{
    enum gc_progress_mode mode = run->options->progress;
    const struct gc_input *input = &run->single.input;
    bool brief = S_ISREG(input->stat.st_mode) && (uint64_t)input->stat.st_size <= BRIEF_SIZE;

    /* On a terminal that also shows the data, the line would be drawn over it. */
    if (mode == GC_PROGRESS_AUTO && !brief &&
        (isatty(input->fd) || (!run->discard && isatty(run->single.output.fd))))
        mode = GC_PROGRESS_ON_REQUEST;
    gc_progress_start(&run->progress, mode, brief);
}

static gc_status open_output(struct gc_conversion *conversion)
{
    struct gc_run *run = run_of(conversion);
    struct gc_output_options options = gc_run_output_options(run);
    gc_status status = GC_OK;

    options.hooks = &gc_last_output_hooks;
    if (!run->discard &&
        (status = gc_output_open(&conversion->output, run->options->out, &options)) == GC_OK)
        status = refuse_terminal(run, conversion->output.fd);
    if (status == GC_OK && run->push_filter)
        status = run->push_filter(&conversion->output.sink);
    if (status == GC_OK)
        start_progress(run);
    return status;
}

static gc_status approve(struct gc_conversion *conversion)
{
    struct gc_run *run = run_of(conversion);

    gc_status status = run->options->exec ? gc_producer_finish(&run->producer) : GC_OK;
    gc_progress_stop(&run->progress);
    return status == GC_OK && run->side_output ? gc_output_commit(run->side_output) : status;
}

static gc_status open_late_input(struct gc_run *run)
{
    const char *source = run->options->password.source;

    if (!run->options->exec)
        return gc_input_open(&run->single.input, NULL);
    if (source && gc_starts_with(source, "env:"))
        run->producer.secret_variable = source + strlen("env:");
    run->producer.keeps_stdin = !run->reads_stdin;
    return gc_producer_start(&run->producer, &run->single.input);
}

/* In a pipeline we cannot see that the producer failed, but no output at all is a sign of it. */
static void warn_of_empty_input(const struct gc_run *run)
{
    const struct gc_input *input = &run->single.input;
    const struct gc_output *output = &run->single.output;

    if (input->fd >= 0 && !S_ISREG(input->stat.st_mode) && gc_input_position(input) == 0 &&
        output->replaced_size > 0)
        gc_warn("%s was empty, and has replaced %s, which held %" PRIu64 " bytes%s", input->name,
                output->name, output->replaced_size,
                run->options->exec
                    ? ""
                    : "; under the -exec of enc and seal, a producer that fails replaces nothing");
}

static void report(struct gc_run *run, const struct gc_request *request)
{
    const struct gc_conversion *conversion = &run->single;

    /* A seekable input may have been read only in part. */
    uint64_t end = gc_input_is_seekable(&conversion->input)
                       ? conversion->payload_start + run->progress.meter.done
                       : gc_input_position(&conversion->input);
    gc_run_report(run,
                  request->compression ? "zstd" : gc_pipeline_names[conversion->transfer.pipeline],
                  end - conversion->start, conversion->output.position);
}

gc_status gc_run_single(struct gc_run *run, const struct gc_request *request)
{
    struct gc_conversion *conversion = &run->single;

    gc_status status = conversion->input.source ? GC_OK : open_late_input(run);
    if (status != GC_OK)
        return status;
    conversion->open_output = open_output;
    conversion->approve = approve;
    status = gc_convert(conversion, request);
    gc_progress_stop(&run->progress);
    if (status == GC_OK)
        warn_of_empty_input(run);
    if (status == GC_OK && run->options->verbose && !request->header_only)
        report(run, request);
    return gc_run_advise(run, conversion, run->in, status);
}
