/* The run from -in to -out. */
#include <inttypes.h>
#include <unistd.h>

#include "cmd/run/signals.h"
#include "cmd/run/steps.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"

/* A file that is done before a thread could have shown its progress. */
#define BRIEF_SIZE (64 * GC_KIB)

static gc_status refuse_terminal(const struct gc_session *session, int fd)
{
    if (!session->text_flags || !isatty(fd))
        return GC_OK;
    return gc_fail(GC_ERR_ARGUMENT, "binary output is not written to a terminal; use %s or -out",
                   session->text_flags);
}

/* A missing file is reported before the prompt; but on standard input, the password comes first. */
static gc_status begin_with_input(struct gc_session *session, struct gc_input *input)
{
    const char *path = session->options->in;
    gc_status status = GC_OK;

    if (session->method->open_input)
        status = session->method->open_input(session, input);
    else if (!gc_is_standard_stream(path))
        status = gc_input_open(input, path);
    if (status == GC_OK)
        status = gc_session_begin(session);
    if (status == GC_OK && !input->source)
        status = gc_input_open(input, path);
    return status == GC_OK ? gc_session_guard_inode(session, &input->stat, "the input") : status;
}

static gc_status open_output(struct gc_session *session, struct gc_output *output)
{
    struct gc_output_options options = {.hooks = &gc_last_output_hooks,
                                        .sync = session->options->sync,
                                        .guarded = session->guarded,
                                        .guarded_count = session->guarded_count};
    gc_status status = gc_output_open(output, session->options->out, &options);

    return status == GC_OK ? refuse_terminal(session, output->fd) : status;
}

static void start_progress(struct gc_session *session, const struct gc_file *file)
{
    enum gc_progress_mode mode = session->options->progress;
    const struct gc_input *input = &file->input;
    bool brief = S_ISREG(input->stat.st_mode) && (uint64_t)input->stat.st_size <= BRIEF_SIZE;

    /* The line would be drawn over the data. */
    if (mode == GC_PROGRESS_AUTO && !brief &&
        (isatty(input->fd) || (!session->discard && isatty(file->output.fd))))
        mode = GC_PROGRESS_ON_REQUEST;
    gc_progress_start(&session->progress, mode, brief);
}

static gc_status convert(struct gc_session *session, struct gc_file *file)
{
    uint64_t start = gc_input_position(&file->input);
    gc_status status = gc_file_prepare(session, file);

    if (status != GC_OK || !file->key)
        return status;
    if (!session->discard && (status = open_output(session, &file->output)) != GC_OK)
        return status;

    uint64_t data_start = gc_input_position(&file->input);
    start_progress(session, file);
    status = gc_file_write(session, file);
    gc_progress_stop(&session->progress);
    if (status == GC_OK)
        status = gc_file_commit(session, file);

    if (status == GC_OK && session->options->verbose) {
        /* A seekable input may be read in part, or through a mapping, which does not move it. */
        uint64_t end = gc_input_is_seekable(&file->input)
                           ? data_start + session->progress.meter.done
                           : gc_input_position(&file->input);
        gc_session_report(session, gc_pipeline_names[file->transfer.pipeline], end - start,
                          file->output.position);
    }
    return status;
}

gc_status gc_session_run_single(struct gc_session *session)
{
    const struct gc_session_options *options = session->options;
    struct gc_file file = {0};
    gc_status status = GC_OK;

    if (options->verbose && options->chunk_size.given)
        gc_note("bufsize=%" PRIu64, options->chunk_size.value);
    else if (options->verbose)
        gc_note("bufsize=auto");
    if (!session->discard && gc_is_standard_stream(options->out))
        status = refuse_terminal(session, STDOUT_FILENO);
    if (status == GC_OK)
        status = begin_with_input(session, &file.input);
    if (status == GC_OK)
        status = gc_file_advise(session, &file, convert(session, &file));
    return gc_file_release(&file, status);
}
