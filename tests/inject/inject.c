/*
 * inject LOG [CALL:WHEN:ACTION]... -- COMMAND...
 *
 * Runs gpucrypt and tampers with its system calls, counting them across all of its threads.
 *   CALL    a name from calls.c
 *   WHEN    N for the Nth call, N+ for that and all later ones, N% for every Nth
 *   ACTION  fail     fail it in a likely way
 *           ENOSPC   fail it with this errno
 *           short    halve its size
 *           SIGTERM  send this signal to the process
 *           !LINE    run this shell line first
 *
 * LOG gets a line for each call, ending in " injected" if a rule was applied. Counting starts when
 * the command looks at SIGHUP, as gpucrypt does first thing: the dynamic loader is not under test.
 * The exit status is the command's, 128 + N for signal N, 124 after a hang, and 125 for our own
 * failure or an exit status that only looks like a signal's.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/inject/calls.h"

enum { HUNG = 124, BROKEN = 125, PATIENCE_SECONDS = 60, MAX_RULES = 16 };

struct rule {
    const struct call *call;
    unsigned long when, seen;
    char repeat; /* '+', '%' or ':' */
    int error, signal;
    const char *line;
};

struct session {
    struct rule rules[MAX_RULES];
    size_t rule_count;
    FILE *log;
    pid_t process;
    bool counting;
};

static int number_named(const char *name, const char *(*name_of)(int))
{
    for (int number = 1; number < 256; number++)
        if (name_of(number) && strcmp(name_of(number), name) == 0)
            return number;
    errx(BROKEN, "unknown action %s", name);
}

static struct rule parse_rule(char *text)
{
    struct rule rule = {.call = call_named(strsep(&text, ":"))};
    char *action = text ? strchr(text, ':') : NULL;

    if (!rule.call || !action++)
        errx(BROKEN, "a rule is CALL:WHEN:ACTION, with a known call");
    rule.when = strtoul(text, &text, 10);
    rule.repeat = *text;
    if (rule.when == 0)
        errx(BROKEN, "calls count from 1");

    if (action[0] == '!')
        rule.line = action + 1;
    else if (strncmp(action, "SIG", 3) == 0)
        rule.signal = number_named(action + 3, sigabbrev_np);
    else if (strcmp(action, "fail") == 0)
        rule.error = rule.call->error;
    else if (strcmp(action, "short") != 0)
        rule.error = number_named(action, strerrorname_np);
    return rule;
}

static bool is_due(const struct rule *rule)
{
    if (rule->repeat == '%')
        return rule->seen % rule->when == 0;
    return rule->repeat == '+' ? rule->seen >= rule->when : rule->seen == rule->when;
}

static bool apply(const struct rule *rule, pid_t process, pid_t thread, uint64_t size)
{
    if (rule->line)
        return system(rule->line) == 0; /* NOLINT(cert-env33-c): the test's own line */
    if (rule->signal)
        return kill(process, rule->signal) == 0;
    return rule->error ? call_fail(thread, rule->error) : call_resize(thread, size - size / 2);
}

static void on_call(struct session *session, pid_t thread)
{
    struct __ptrace_syscall_info info;
    bool injected = false;

    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) <= 0)
        return; /* it has been killed meanwhile */

    const struct call *call = call_made(info.seccomp.nr, info.seccomp.args);
    if (call == call_named("sigaction")) {
        session->counting |= info.seccomp.args[0] == SIGHUP;
        return;
    }
    if (!session->counting || !call)
        return;
    for (struct rule *rule = session->rules; rule < session->rules + session->rule_count; rule++) {
        rule->seen += rule->call == call;
        if (rule->call == call && !injected && is_due(rule))
            injected = apply(rule, session->process, thread, info.seccomp.args[2]);
    }
    fprintf(session->log, "%s%s\n", call->name, injected ? " injected" : "");
}

static int trace(struct session *session)
{
    for (;;) {
        int status;
        pid_t thread = waitpid(-1, &status, __WALL);

        if (thread < 0)
            err(BROKEN, "waitpid");
        if (WIFSTOPPED(status)) {
            int event = status >> 16;
            if (event == PTRACE_EVENT_SECCOMP)
                on_call(session, thread);
            ptrace(PTRACE_CONT, thread, NULL, (long)(event ? 0 : WSTOPSIG(status)));
        } else if (thread == session->process) {
            if (WIFSIGNALED(status))
                return 128 + WTERMSIG(status);
            return WEXITSTATUS(status) > 128 ? BROKEN : WEXITSTATUS(status);
        }
    }
}

_Noreturn static void become(char **command)
{
    /* A test runner in the background may have left these ignored. */
    signal(SIGINT, SIG_DFL);
    signal(SIGQUIT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    raise(SIGSTOP);
    if (calls_trap())
        execvp(command[0], command);
    err(BROKEN, "%s", command[0]);
}

static pid_t start(char **command)
{
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                         PTRACE_O_TRACEVFORK | PTRACE_O_EXITKILL;
    pid_t process = fork();

    if (process == 0)
        become(command);
    if (process < 0 || waitpid(process, NULL, WUNTRACED) < 0)
        err(BROKEN, "fork");
    if (ptrace(PTRACE_SEIZE, process, NULL, options) != 0) {
        warn("ptrace");
        kill(process, SIGKILL);
        exit(BROKEN);
    }
    kill(process, SIGCONT);
    return process;
}

static void on_alarm(int number)
{
    (void)number;
    _exit(HUNG);
}

int main(int argc, char **argv)
{
    struct session session = {0};
    int at = 2;

    while (at < argc && strcmp(argv[at], "--") != 0 && session.rule_count < MAX_RULES)
        session.rules[session.rule_count++] = parse_rule(argv[at++]);
    if (at + 1 >= argc || strcmp(argv[at], "--") != 0)
        errx(BROKEN, "usage: inject LOG [CALL:WHEN:ACTION]... -- COMMAND...");
    session.log = fopen(argv[1], "we");
    if (!session.log)
        err(BROKEN, "%s", argv[1]);

    session.process = start(argv + at + 1);
    signal(SIGALRM, on_alarm);
    alarm(PATIENCE_SECONDS);
    return trace(&session);
}
