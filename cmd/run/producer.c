#include "cmd/run/producer.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "io/file/text.h"
#include "pinned/secret.h"

enum { GRACE_MS = 1000, POLL_MS = 10 }; /* from SIGTERM to SIGKILL, for the child's own clean-up */

/* The child */

/* A child inherits ignored signals, and until exec it has our handlers. */
static bool restore_signals(const sigset_t *mask)
{
    struct sigaction action;

    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 &&
            (action.sa_handler != SIG_IGN || number == SIGPIPE || number == SIGXFSZ))
            (void)signal(number, SIG_DFL); /* fails for SIGKILL and SIGSTOP alone */
    return sigprocmask(SIG_SETMASK, mask, NULL) == 0;
}

/* Leaves standard input, output and error, and `report` as descriptor 3 until exec closes it. */
static bool arrange_descriptors(bool keeps_stdin, int output, int *report)
{
    int input = keeps_stdin ? STDIN_FILENO : open("/dev/null", O_RDONLY);

    if (input < 0 || dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        dup3(*report, 3, O_CLOEXEC) < 0) /* `report` was opened after `output`, so it is not 3 */
        return false;
    *report = 3;
    closefrom(4);
    return true;
}

/* Only async-signal-safe calls may follow the fork() of a process with threads. */
_Noreturn static void become_child(const struct gc_producer *producer, char **environment,
                                   pid_t parent, const sigset_t *mask, int output, int report)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        arrange_descriptors(producer->keeps_stdin, output, &report) && restore_signals(mask))
        execvpe(producer->command[0], producer->command, environment);

    int error = errno;
    _exit(write(report, &error, sizeof error) == sizeof error ? 127 : 126);
}

/* Starting */

static char **environment_without(char **environment, const char *name)
{
    size_t count = 0;

    while (environment[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept), **end = kept;
    for (size_t i = 0; kept && i < count; i++)
        if (!name || !gc_starts_with(environment[i], name) || environment[i][strlen(name)] != '=')
            *end++ = environment[i];
    return kept;
}

/* Async-signal-safe. PR_SET_PDEATHSIG covers our own SIGKILL, but not a set-user-ID child. */
static void terminate(void *context)
{
    struct gc_producer *producer = context;
    pid_t child = producer->child;

    if (child <= 0 || kill(child, SIGTERM) != 0)
        return;
    for (int waited = 0; waited < GRACE_MS; waited += POLL_MS) {
        if (waitpid(child, NULL, WNOHANG) != 0)
            return;
        (void)poll(NULL, 0, POLL_MS);
    }
    (void)kill(child, SIGKILL);
}

/* Returns 0 once the child has called exec, or else the errno of what failed. */
static int spawn(struct gc_producer *producer, char **environment, int output)
{
    pid_t parent = getpid();
    sigset_t all, mask;
    int report[2], error = 0;

    /* With SIGCHLD ignored, the exit status would be lost. */
    if (signal(SIGCHLD, SIG_DFL) == SIG_ERR || pipe2(report, O_CLOEXEC) != 0)
        return errno;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    pid_t child = fork();
    if (child == 0)
        become_child(producer, environment, parent, &mask, output, report[1]);
    if (child < 0)
        error = errno;
    else
        producer->child = child;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);

    close(report[1]);
    if (child > 0 && TEMP_FAILURE_RETRY(read(report[0], &error, sizeof error)) < 0)
        error = errno;
    close(report[0]);
    return error;
}

static gc_status fail_to_run(const char *name)
{
    bool is_shell_line = errno == ENOENT && strpbrk(name, " |");
    gc_status status = gc_fail_errno("cannot run %s", name);

    if (is_shell_line)
        gc_hint("-exec uses no shell: give each word as its own argument, or run bash -o pipefail "
                "-c LINE");
    return status;
}

/* Reading */

static gc_status check_exit(struct gc_producer *producer)
{
    const char *name = producer->command[0];
    int *ending = &producer->wait_status;

    if (producer->child && TEMP_FAILURE_RETRY(waitpid(producer->child, ending, 0)) < 0)
        return gc_fail_errno("cannot wait for %s", name);
    producer->child = 0;
    if (WIFSIGNALED(*ending))
        return gc_fail(GC_ERR_SYSTEM, "%s was ended by signal %d (%s)", name, WTERMSIG(*ending),
                       strsignal(WTERMSIG(*ending)));
    if (WEXITSTATUS(*ending) != 0)
        return gc_fail(GC_ERR_SYSTEM, "%s exited with status %d", name, WEXITSTATUS(*ending));
    return GC_OK;
}

/* A pipeline writes the final chunk or the padding only after a clean end of its input. */
static gc_status read_output(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    gc_status status = gc_source_read_some(source->below, buffer, size, got);

    return status == GC_OK && *got == 0 ? check_exit((struct gc_producer *)source) : status;
}

gc_status gc_producer_start(struct gc_producer *producer, struct gc_input *input)
{
    int data[2];

    if (pipe2(data, O_CLOEXEC) != 0)
        return gc_fail_errno("cannot make a pipe for %s", producer->command[0]);
    producer->cleanup = (struct gc_cleanup){.run = terminate, .context = producer};
    gc_signals_add_cleanup(&producer->cleanup);

    gc_status status = gc_input_adopt(input, data[0], "the output of -exec");
    char **environment = environment_without(producer->environment, producer->secret_variable);
    if (status == GC_OK && (errno = environment ? spawn(producer, environment, data[1]) : ENOMEM))
        status = fail_to_run(producer->command[0]);
    free(environment);
    close(data[1]);
    if (status != GC_OK)
        return status;
    producer->source.read = read_output;
    gc_source_push(&input->source, &producer->source);
    return GC_OK;
}

gc_status gc_producer_finish(struct gc_producer *producer)
{
    uint8_t rest[16384];
    gc_status status = GC_OK;

    for (size_t got = 1; status == GC_OK && got > 0;)
        status = gc_source_read_some(&producer->source, rest, sizeof rest, &got);
    gc_wipe(rest, sizeof rest);
    return status;
}

void gc_producer_stop(struct gc_producer *producer)
{
    if (!producer->cleanup.run)
        return;
    gc_signals_hold();
    terminate(producer);
    gc_signals_remove_cleanup(&producer->cleanup);
    gc_signals_release();
}
