#include "cmd/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/batch.h"
#include "cmd/message.h"
#include "io/descriptor.h"
#include "kernels/clock.h"
#include "pinned/secret.h"

/* A file that is done before a thread could have shown its progress. */
#define BRIEF_SIZE (64 * GC_KIB)

static gc_status add_guard(struct gc_session *session, const struct stat *file, const char *role)
{
    struct gc_guarded_file *guarded =
        reallocarray(session->guarded, session->guarded_count + 1, sizeof *guarded);

    if (!guarded)
        return gc_fail_memory();
    guarded[session->guarded_count++] = (struct gc_guarded_file){*file, role};
    session->guarded = guarded;
    return GC_OK;
}

gc_status gc_session_guard(struct gc_session *session, const char *path, const char *role)
{
    struct stat file;

    /* Whoever opens a file that is not there will say so. */
    if ((gc_is_standard_stream(path) ? fstat(STDIN_FILENO, &file) : stat(path, &file)) != 0)
        return GC_OK;
    return add_guard(session, &file, role);
}

gc_status gc_session_password(struct gc_session *session, const struct gc_prompt *prompt,
                              const char **password)
{
    const char *list = session->options->batch.list;
    struct gc_prompt asked = *prompt;

    if (list && gc_is_stdin(list))
        asked.or_stdin = false; /* the first path is no password */
    pthread_mutex_lock(&session->lock);
    if (!session->password && session->password_outcome.status == GC_OK)
        gc_outcome_save(&session->password_outcome,
                        gc_password_read(&session->password, &session->options->password, &asked));
    pthread_mutex_unlock(&session->lock);
    *password = session->password;
    return gc_outcome_restore(&session->password_outcome);
}

/* The steps for one file. */

gc_status gc_file_prepare(struct gc_session *session, struct gc_file *file)
{
    const struct gc_session_options *options = session->options;
    gc_status status = session->method->prepare(session, file);

    if (status != GC_OK || !file->key)
        return status;
    file->transfer = (struct gc_transfer){
        .engine = session->engine,
        .key = file->key,
        .input = &file->input,
        .pad = session->pad,
        .range = options->offset.given || options->length.given ? &session->range : NULL,
        .chunk_size = options->chunk_size.given ? gc_max(options->chunk_size.value, 1) : 0,
        .pipeline = options->pipeline,
        .meter = &session->progress.meter,
    };
    return gc_transfer_check_end(&file->transfer);
}

gc_status gc_file_write(struct gc_session *session, struct gc_file *file)
{
    struct gc_output *output = &file->output;
    gc_status status = GC_OK;

    if (session->discard)
        return gc_transfer_run(&file->transfer);
    file->transfer.output = output;
    if (session->method->encode)
        status = session->method->encode(session, file);
    if (status == GC_OK && file->header_size > 0)
        status = output->sink->write(output->sink, file->header, file->header_size);
    return status == GC_OK ? gc_transfer_run(&file->transfer) : status;
}

gc_status gc_file_commit(struct gc_session *session, struct gc_file *file)
{
    gc_status status = session->method->finish ? session->method->finish(session, file) : GC_OK;

    return status == GC_OK && !session->discard ? gc_output_commit(&file->output) : status;
}

gc_status gc_file_advise(struct gc_session *session, struct gc_file *file, gc_status status)
{
    struct gc_outcome outcome;

    gc_outcome_save(&outcome, status);
    if (status != GC_OK && session->method->advise)
        session->method->advise(session, file, status);
    return gc_outcome_restore(&outcome);
}

gc_status gc_file_release(struct gc_file *file, gc_status status)
{
    struct gc_outcome outcome;

    gc_outcome_save(&outcome, status);
    gc_output_release(&file->output);
    gc_input_close(&file->input);
    gc_key_destroy(file->key);
    free(file->header);
    free(file->notes);
    return gc_outcome_restore(&outcome);
}

/* The run from -in to -out. */

static gc_status refuse_terminal(const struct gc_session *session, int fd)
{
    if (!session->text_flags || !isatty(fd))
        return GC_OK;
    return gc_fail(GC_ERR_ARGUMENT, "binary output is not written to a terminal; use %s or -out",
                   session->text_flags);
}

static gc_status begin(struct gc_session *session)
{
    struct stat file;
    gc_status status = GC_OK;

    if (gc_password_stat(&session->options->password, &file))
        status = add_guard(session, &file, "the password file");
    return status == GC_OK && session->method->begin ? session->method->begin(session) : status;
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
        status = begin(session);
    if (status == GC_OK && !input->source)
        status = gc_input_open(input, path);
    return status == GC_OK ? add_guard(session, &input->stat, "the input") : status;
}

static gc_status open_output(struct gc_session *session, struct gc_output *output)
{
    struct gc_output_options options = {.sync = session->options->sync,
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

/* The lines that OpenSSL also has keep its layout. */
void gc_session_report(struct gc_session *session, const char *pipeline, uint64_t bytes_read,
                       uint64_t bytes_written)
{
    char engine[512], rate[GC_BYTES_TEXT_SIZE];
    double seconds = gc_now() - session->progress.start;

    gc_engine_describe(session->engine, engine, sizeof engine);
    gc_format_bytes(rate, (double)bytes_read / (seconds + 1e-9));
    gc_note("back end     : %s", engine);
    if (pipeline)
        gc_note("pipeline     : %s", pipeline);
    gc_note("bytes read   : %8" PRIu64, bytes_read);
    gc_note("bytes written: %8" PRIu64, bytes_written);
    gc_note("rate         : %s/s, in %.3f s", rate, seconds);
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

static gc_status run_one(struct gc_session *session)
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

static gc_status run(struct gc_session *session)
{
    if (!session->options->batch.directory)
        return run_one(session);

    gc_status status = begin(session);
    return status == GC_OK ? gc_batch_run(session) : status;
}

gc_status gc_session_run(struct gc_session *session)
{
    const struct gc_session_options *options = session->options;
    struct gc_engine_config config = gc_engine_options_config(&options->engine);
    struct gc_outcome outcome;

    session->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    session->range.offset = options->offset.value;
    session->range.length = options->length.given ? options->length.value : UINT64_MAX;

    gc_status status = gc_engine_open(&session->engine, &config);
    if (status != GC_OK)
        return status;
    status = gc_engine_admit(session->engine, session->cipher, session->direction);
    gc_outcome_save(&outcome, status == GC_OK ? run(session) : status);

    gc_secret_free(session->password);
    gc_engine_abandon(session->engine);
    free(session->guarded);
    return gc_outcome_restore(&outcome);
}
