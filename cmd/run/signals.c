/*
 * A hold blocks no signal: threads that a driver starts have masks of their own. The handler
 * instead notes the signal and returns, and whoever releases the last hold acts on it. So a hold
 * costs no system call, and no thread waits in a handler with a lock that a holder needs.
 */
#include "cmd/run/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "io/file/mapping.h"
#include "kernels/base/numbers.h"

/* One word, so that exactly one thread sees a signal together with no holder. */
enum { SIGNAL_MASK = 0xff, ONE_HOLDER = 0x100 };
static atomic_uint state;
static _Thread_local unsigned depth;

/* Changed only under a hold, and run only when there is none. */
static struct gc_cleanup *cleanups;
static pthread_mutex_t cleanups_lock = PTHREAD_MUTEX_INITIALIZER;

_Noreturn static void end_by(int number)
{
    sigset_t only;

    for (struct gc_cleanup *cleanup = cleanups; cleanup; cleanup = cleanup->next)
        cleanup->run(cleanup->context);
    signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); /* a container's first process outlives its own signals */
}

static void on_signal(int number)
{
    unsigned seen = state;

    do {
        if (seen & SIGNAL_MASK)
            return;
    } while (!atomic_compare_exchange_weak(&state, &seen, seen | (unsigned)number));
    if (seen == 0)
        end_by(number);
}

static void on_bus_error(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    if (info->si_code > 0 && gc_mapping_recover(info->si_addr))
        return;
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

gc_status gc_signals_install(void)
{
    static const int ending[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,   SIGTERM,
                                 SIGALRM, SIGUSR2, SIGXCPU, SIGVTALRM, SIGPROF};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;
    struct sigaction fault = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};

    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < GC_COUNT(ending); i++)
        if (sigaction(ending[i], NULL, &before) != 0 ||
            (before.sa_handler == SIG_DFL && sigaction(ending[i], &action, NULL) != 0))
            return gc_fail_errno("cannot handle signal %d", ending[i]);
    if (sigaction(SIGBUS, &fault, NULL) != 0)
        return gc_fail_errno("cannot handle SIGBUS");
    if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || signal(SIGXFSZ, SIG_IGN) == SIG_ERR)
        return gc_fail_errno("cannot ignore SIGPIPE and SIGXFSZ");
    return GC_OK;
}

void gc_signals_hold(void)
{
    if (depth++ > 0)
        return;

    unsigned seen = state;
    do {
        while (seen & SIGNAL_MASK)
            pause(); /* another thread is about to end the process */
    } while (!atomic_compare_exchange_weak(&state, &seen, seen + ONE_HOLDER));
}

void gc_signals_release(void)
{
    if (--depth > 0)
        return;

    unsigned left = atomic_fetch_sub(&state, ONE_HOLDER) - ONE_HOLDER;
    if (left != 0 && left < ONE_HOLDER)
        end_by((int)left);
}

void gc_signals_add_cleanup(struct gc_cleanup *cleanup)
{
    gc_signals_hold();
    pthread_mutex_lock(&cleanups_lock);
    cleanup->next = cleanups;
    cleanups = cleanup;
    pthread_mutex_unlock(&cleanups_lock);
    gc_signals_release();
}

void gc_signals_remove_cleanup(struct gc_cleanup *cleanup)
{
    gc_signals_hold();
    pthread_mutex_lock(&cleanups_lock);
    struct gc_cleanup **link = &cleanups;
    while (*link && *link != cleanup)
        link = &(*link)->next;
    if (*link)
        *link = cleanup->next;
    pthread_mutex_unlock(&cleanups_lock);
    gc_signals_release();
}

static void keep_going(void)
{
}

const struct gc_hooks gc_signal_hooks = {gc_signals_hold, gc_signals_release,
                                         gc_signals_add_cleanup, gc_signals_remove_cleanup,
                                         keep_going};

const struct gc_hooks gc_last_output_hooks = {gc_signals_hold, gc_signals_release,
                                              gc_signals_add_cleanup, gc_signals_remove_cleanup,
                                              gc_signals_hold};
