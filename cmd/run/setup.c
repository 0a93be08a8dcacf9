#include "cmd/run/setup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "kernels/base/clock.h"

gc_status gc_run_guard_inode(struct gc_run *run, const struct stat *file, const char *role)
{
    struct stat standard;
    struct gc_guarded_file *guarded =
        reallocarray(run->guarded, run->guarded_count + 1, sizeof *guarded);

    if (!guarded)
        return gc_fail_memory();
    run->reads_stdin |= fstat(STDIN_FILENO, &standard) == 0 && gc_is_same_inode(file, &standard);
    guarded[run->guarded_count++] = (struct gc_guarded_file){*file, role};
    run->guarded = guarded;
    return GC_OK;
}

gc_status gc_run_guard(struct gc_run *run, const char *path, const char *role)
{
    struct stat file;

    /* Whoever opens a file that is not there will say so. */
    if ((gc_is_standard_stream(path) ? fstat(STDIN_FILENO, &file) : stat(path, &file)) != 0)
        return GC_OK;
    return gc_run_guard_inode(run, &file, role);
}

gc_status gc_run_password(struct gc_run *run, const struct gc_prompt *prompt, const char **password)
{
    const char *list = run->options->tree.list;
    struct gc_prompt asked = *prompt;

    if (list && gc_is_stdin(list))
        asked.or_stdin = false; /* the first path is no password */
    pthread_mutex_lock(&run->lock);
    if (!run->password && run->password_outcome.status == GC_OK)
        gc_outcome_save(&run->password_outcome,
                        gc_password_read(&run->password, &run->options->password, &asked));
    pthread_mutex_unlock(&run->lock);
    *password = run->password;
    return gc_outcome_restore(&run->password_outcome);
}

struct gc_output_options gc_run_output_options(const struct gc_run *run)
{
    return (struct gc_output_options){.hooks = &gc_signal_hooks,
                                      .sync = run->options->sync,
                                      .guarded = run->guarded,
                                      .guarded_count = run->guarded_count};
}

gc_status gc_run_advise(struct gc_run *run, struct gc_conversion *conversion, const char *path,
                        gc_status status)
{
    struct gc_outcome outcome;

    gc_outcome_save(&outcome, status);
    if (status != GC_OK && run->advise)
        run->advise(run->context, conversion, path, status);
    return gc_outcome_restore(&outcome);
}

/* The lines that OpenSSL also has keep its layout. */
void gc_run_report(struct gc_run *run, const char *pipeline, uint64_t bytes_read,
                   uint64_t bytes_written)
{
    char engine[512], rate[GC_BYTES_TEXT_SIZE];
    double seconds = gc_now() - run->progress.start;

    gc_engine_describe(run->engine, engine, sizeof engine);
    gc_format_bytes(rate, (double)bytes_read / (seconds + 1e-9));
    gc_note("back end     : %s", engine);
    if (pipeline)
        gc_note("pipeline     : %s", pipeline);
    gc_note("bytes read   : %8" PRIu64, bytes_read);
    gc_note("bytes written: %8" PRIu64, bytes_written);
    gc_note("rate         : %s/s, in %.3f s", rate, seconds);
}
