/* Which kind of run the flags ask for, and the engine's life around it. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/run/steps.h"
#include "pinned/secret.h"

static const char *flag_for_one_file(const struct gc_session_options *options)
{
    if (options->in || options->out)
        return options->in ? "-in" : "-out";
    if (options->offset.given)
        return "-offset";
    return options->length.given ? "-length" : NULL;
}

static const char *flag_for_many_files(const struct gc_batch_options *options)
{
    if (options->list || options->null_list)
        return options->list ? "-files-from" : "-null-list";
    if (options->suffix)
        return "-suffix";
    return options->skip_existing ? "-skip-existing" : NULL;
}

gc_status gc_session_take_paths(struct gc_session *session, const struct gc_arguments *arguments)
{
    const struct gc_batch_options *options = &session->options->batch;
    const char *flag;

    if (!options->directory) {
        flag = flag_for_many_files(options);
        return flag ? gc_fail(GC_ERR_ARGUMENT, "%s needs -outdir", flag)
                    : gc_arguments_refuse_operands(
                          arguments, "; name files with -in and -out, or give -outdir");
    }
    if ((flag = flag_for_one_file(session->options)))
        return gc_fail(GC_ERR_ARGUMENT, "%s does not go with -outdir", flag);
    if (options->null_list && !options->list)
        return gc_fail(GC_ERR_ARGUMENT, "-null-list needs -files-from");
    if (arguments->operands.count == 0 && !options->list)
        return gc_fail(GC_ERR_ARGUMENT, "-outdir needs a PATH to read, or -files-from");
    if (options->suffix && (strchr(options->suffix, '/') || strlen(options->suffix) >= NAME_MAX))
        return gc_fail(GC_ERR_ARGUMENT, "-suffix must have no slash, and fit in a file name");
    session->paths = arguments->operands;
    return GC_OK;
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
    if (status == GC_OK)
        status = options->batch.directory ? gc_session_run_batch(session)
                                          : gc_session_run_single(session);
    gc_outcome_save(&outcome, status);

    gc_secret_free(session->password);
    gc_engine_abandon(session->engine);
    free(session->guarded);
    return gc_outcome_restore(&outcome);
}
