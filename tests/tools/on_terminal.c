/*
 * on-terminal [STEP...] -- COMMAND...
 *
 * Runs the command on a pseudo-terminal and plays its user. The steps are expect=TEXT, line=TEXT,
 * keys=TEXT (with no Enter), hidden (waits until the echo is off), kill=NUMBER and resume (as a
 * shell's fg does). It prints what the terminal showed, and then a line such as
 * "[exit 0, echo on]" or "[signal 2, echo off]".
 */
#include <err.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

enum { PATIENCE_SECONDS = 60, TICK_MILLISECONDS = 10 };

static int master, slave;
static pid_t child;
static char screen[1 << 16];
static size_t shown, matched;

/* Whether anything more came. */
static bool watch(void)
{
    struct pollfd readable = {.fd = master, .events = POLLIN};

    if (poll(&readable, 1, TICK_MILLISECONDS) <= 0)
        return false;
    ssize_t count = read(master, screen + shown, sizeof screen - shown);
    if (count <= 0)
        errx(2, "the screen is full or gone");
    fwrite(screen + shown, 1, (size_t)count, stdout);
    fflush(stdout);
    shown += (size_t)count;
    return true;
}

static void expect(const char *text)
{
    const char *found;

    while (!(found = memmem(screen + matched, shown - matched, text, strlen(text))))
        watch();
    matched = (size_t)(found - screen) + strlen(text);
}

static struct termios modes(void)
{
    struct termios now;

    if (tcgetattr(slave, &now) != 0)
        err(2, "tcgetattr");
    return now;
}

static void await_hidden(void)
{
    while (modes().c_lflag & ECHO)
        watch();
}

static void send_signal(int number)
{
    if (kill(child, number) != 0)
        err(2, "kill");
}

/* Stops the command, turns the echo on, and lets it go on until it has turned it off again. */
static void resume(void)
{
    struct termios usual = modes();

    usual.c_lflag |= ECHO;
    send_signal(SIGSTOP);
    if (waitpid(child, NULL, WUNTRACED) != child || tcsetattr(slave, TCSANOW, &usual) != 0)
        err(2, "resume");
    send_signal(SIGCONT);
    await_hidden();
}

static void play(const char *step)
{
    if (strncmp(step, "expect=", 7) == 0)
        expect(step + 7);
    else if (strncmp(step, "line=", 5) == 0)
        dprintf(master, "%s\n", step + 5);
    else if (strncmp(step, "keys=", 5) == 0)
        dprintf(master, "%s", step + 5);
    else if (strncmp(step, "kill=", 5) == 0)
        send_signal((int)strtol(step + 5, NULL, 10));
    else if (strcmp(step, "hidden") == 0)
        await_hidden();
    else if (strcmp(step, "resume") == 0)
        resume();
    else
        errx(2, "unknown step %s", step);
}

static void start(char **command)
{
    if (openpty(&master, &slave, NULL, NULL, NULL) != 0 || (child = fork()) < 0)
        err(2, "cannot start");
    if (child > 0)
        return;

    /* A shell starts background jobs, such as a whole test run, with these ignored. */
    signal(SIGINT, SIG_DFL);
    signal(SIGQUIT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    close(master);
    if (login_tty(slave) == 0)
        execvp(command[0], command);
    err(127, "%s", command[0]);
}

int main(int argc, char **argv)
{
    int steps = 1, status;

    while (steps < argc && strcmp(argv[steps], "--") != 0)
        steps++;
    if (steps + 1 >= argc)
        errx(2, "usage: on-terminal [STEP...] -- COMMAND...");
    start(argv + steps + 1);
    alarm(PATIENCE_SECONDS); /* our end hangs up on the command */

    for (int i = 1; i < steps; i++)
        play(argv[i]);
    while (waitpid(child, &status, WNOHANG) != child)
        watch();
    while (watch())
        continue;
    printf("\n[%s %d, echo %s]\n", WIFEXITED(status) ? "exit" : "signal",
           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
           modes().c_lflag & ECHO ? "on" : "off");
    return 0;
}
