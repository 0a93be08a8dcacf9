/* The steps for one file, be it the only one or one of many. */
#include <stdlib.h>

#include "cmd/run/steps.h"
#include "io/file/descriptor.h"

const char *gc_file_path(const struct gc_session *session, const struct gc_file *file)
{
    const struct gc_session_options *options = session->options;

    return options->batch.directory || !gc_is_standard_stream(options->in) ? file->input.name
                                                                           : NULL;
}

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
        .may_map = true,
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
