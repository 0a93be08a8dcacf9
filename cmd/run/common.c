/* What the files of a run have in common: the guarded files, the password and the report. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/run/steps.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "kernels/base/clock.h"

gc_status gc_session_guard_inode(struct gc_session *session, const struct stat *file,
                                 const char *role)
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
    return gc_session_guard_inode(session, &file, role);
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

gc_status gc_session_begin(struct gc_session *session)
{
    struct stat file;
    gc_status status = GC_OK;

    if (gc_password_stat(&session->options->password, &file))
        status = gc_session_guard_inode(session, &file, "the password file");
    return status == GC_OK && session->method->begin ? session->method->begin(session) : status;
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
