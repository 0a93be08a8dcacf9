/* libcrypto's prompt would not do: it reads ahead, and replaces our signal handlers. */
#include "cmd/run/line.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/run/signals.h"
#include "io/file/descriptor.h"

gc_status gc_line_read(struct gc_line *line, int fd, const char *name)
{
    line->length = 0;
    line->complete = false;
    while (line->length < line->limit && !line->complete) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, line->text + line->length, 1));
        if (count < 0 && (errno != EAGAIN || !gc_wait_for(fd, POLLIN, -1)))
            return gc_fail_errno("cannot read %s", name);
        if (count == 0)
            break;
        if (count > 0 && line->text[line->length] == '\n')
            line->complete = true;
        else if (count > 0)
            line->length++;
    }
    line->text[line->length] = '\0';
    return GC_OK;
}

/* Global because signal handlers restore it. Only one prompt is open at a time. */
static struct {
    int fd;
    struct termios usual, silent;
} terminal;

/* Touching the terminal from the background would stop the process, even as a signal ends it. */
static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(terminal.fd);

    return foreground > 0 && foreground != getpgrp();
}

/* Restores the echo, and discards a half-typed password so that the shell does not read it. */
static void abandon_terminal(void *context)
{
    (void)context;
    if (in_background())
        return;
    (void)tcflush(terminal.fd, TCIFLUSH);
    (void)tcsetattr(terminal.fd, TCSANOW, &terminal.usual);
}

/* A shell turns the echo on when it stops a job, and leaves it so when the job goes on. */
static void on_continue(int number)
{
    int saved = errno;

    (void)number;
    if (!in_background())
        (void)tcsetattr(terminal.fd, TCSANOW, &terminal.silent);
    errno = saved;
}

static gc_status prompt_and_read(struct gc_line *line, int in, int out, const char *prompt)
{
    /* The answer counts even if the question cannot be shown. */
    (void)dprintf(out, "%s", prompt);
    gc_status status = gc_line_read(line, in, "the password");
    if (line->typing != GC_TYPE_SHOWN)
        (void)dprintf(out, "\n");
    return status;
}

gc_status gc_line_ask(struct gc_line *line, int in, int out, const char *prompt)
{
    struct gc_cleanup cleanup = {.run = abandon_terminal};
    struct sigaction resume = {.sa_handler = on_continue, .sa_flags = SA_RESTART}, before;

    if (!isatty(in) || line->typing == GC_TYPE_SHOWN)
        return prompt_and_read(line, in, out, prompt);

    /* In the background, tcdrain() waits for fg; until then the modes are the shell's own. */
    if (TEMP_FAILURE_RETRY(tcdrain(in)) != 0 || tcgetattr(in, &terminal.usual) != 0)
        return gc_fail_errno("cannot turn off the terminal's echo");
    terminal.fd = in;
    terminal.silent = terminal.usual;
    terminal.silent.c_lflag &= ~(tcflag_t)(ECHO | ECHONL);
    if (line->typing == GC_TYPE_ONE_KEY) {
        terminal.silent.c_lflag &= ~(tcflag_t)ICANON;
        terminal.silent.c_cc[VMIN] = 1;
    }
    if (sigaction(SIGCONT, &resume, &before) != 0)
        return gc_fail_errno("cannot handle SIGCONT");

    gc_signals_add_cleanup(&cleanup);
    gc_status status = TEMP_FAILURE_RETRY(tcsetattr(in, TCSANOW, &terminal.silent)) == 0
                           ? prompt_and_read(line, in, out, prompt)
                           : gc_fail_errno("cannot turn off the terminal's echo");
    (void)sigaction(SIGCONT, &before, NULL); /* cannot fail: the same call succeeded above */
    if (status != GC_OK || !line->complete)
        abandon_terminal(NULL);
    else if (TEMP_FAILURE_RETRY(tcsetattr(in, TCSANOW, &terminal.usual)) != 0)
        status = gc_fail_errno("cannot turn the terminal's echo back on");
    gc_signals_remove_cleanup(&cleanup);
    return status;
}
