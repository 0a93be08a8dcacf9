#include "kernels/base/workers.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "kernels/base/numbers.h"

struct gc_workers {
    pthread_mutex_t lock;
    pthread_cond_t work;
    struct gc_task *first, **end; /* the tasks that wait */
    unsigned waiting, idle, started, count;
    bool closing;
    pthread_t threads[];
};

gc_status gc_thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    static const int faults[] = {SIGBUS, SIGSEGV, SIGFPE, SIGILL};
    sigset_t blocked, before;

    sigfillset(&blocked);
    for (size_t i = 0; i < GC_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    int error = pthread_sigmask(SIG_BLOCK, &blocked, &before);
    if (error == 0) {
        error = pthread_create(thread, NULL, run, context);
        (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    errno = error;
    return error ? gc_fail_errno("cannot start a thread") : GC_OK;
}

/* Takes a waiting task off the list and runs it. The lock is held before and after. */
static void perform(struct gc_workers *workers, struct gc_task *task)
{
    struct gc_task **link = &workers->first;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    if (!task->next)
        workers->end = link;
    workers->waiting--;
    task->state = GC_TASK_RUNNING;

    pthread_mutex_unlock(&workers->lock);
    task->run(task->context);
    pthread_mutex_lock(&workers->lock);

    task->state = GC_TASK_DONE;
    if (task->waiter)
        pthread_cond_signal(task->waiter);
}

static void *work(void *context)
{
    struct gc_workers *workers = context;
    pthread_mutex_lock(&workers->lock);
    while (!workers->closing) {
        if (workers->first) {
            workers->idle--;
            perform(workers, workers->first);
            workers->idle++;
        } else {
            pthread_cond_wait(&workers->work, &workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

gc_status gc_workers_create(struct gc_workers **workers, unsigned count)
{
    struct gc_workers *made = malloc(sizeof *made + count * sizeof *made->threads);
    if (!made)
        return gc_fail_memory();
    *made = (struct gc_workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .work = PTHREAD_COND_INITIALIZER,
                                .end = &made->first,
                                .count = count};
    *workers = made;
    return GC_OK;
}

void gc_workers_destroy(struct gc_workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->work);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->started; i++)
        pthread_join(workers->threads[i], NULL);
    free(workers);
}

unsigned gc_workers_count(const struct gc_workers *workers)
{
    return workers->count;
}

void gc_workers_submit(struct gc_workers *workers, struct gc_task *task)
{
    task->state = GC_TASK_WAITING;
    task->next = NULL;
    task->waiter = NULL;

    pthread_mutex_lock(&workers->lock);
    *workers->end = task;
    workers->end = &task->next;
    if (++workers->waiting > workers->idle && workers->started < workers->count &&
        gc_thread_start(&workers->threads[workers->started], work, workers) == GC_OK) {
        workers->started++;
        workers->idle++;
    }
    pthread_cond_signal(&workers->work);
    pthread_mutex_unlock(&workers->lock);
}

void gc_workers_wait(struct gc_workers *workers, struct gc_task *task)
{
    pthread_cond_t done = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&workers->lock);
    if (task->state == GC_TASK_WAITING)
        perform(workers, task);
    task->waiter = &done;
    while (task->state != GC_TASK_DONE)
        pthread_cond_wait(&done, &workers->lock);
    task->waiter = NULL;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_destroy(&done);
}

struct spread {
    gc_status (*step)(void *context, uint64_t index);
    void *context;
    uint64_t count;
    _Atomic uint64_t next;

    pthread_mutex_t lock;
    uint64_t failed_index;
    struct gc_outcome outcome;
};

static void take_steps(void *context)
{
    struct spread *spread = context;
    for (uint64_t index; (index = atomic_fetch_add(&spread->next, 1)) < spread->count;) {
        gc_status status = spread->step(spread->context, index);
        if (status == GC_OK)
            continue;
        spread->next = spread->count;
        pthread_mutex_lock(&spread->lock);
        if (spread->outcome.status == GC_OK || index < spread->failed_index) {
            spread->failed_index = index;
            gc_outcome_save(&spread->outcome, status);
        }
        pthread_mutex_unlock(&spread->lock);
    }
}

gc_status gc_workers_spread(struct gc_workers *workers, uint64_t count,
                            gc_status (*step)(void *context, uint64_t index), void *context)
{
    struct spread spread = {
        .step = step, .context = context, .count = count, .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t helpers = count > 1 ? gc_min(count, workers->count) - 1 : 0;
    struct gc_task *tasks = helpers ? calloc(helpers, sizeof *tasks) : NULL;
    if (!tasks)
        helpers = 0;

    for (size_t i = 0; i < helpers; i++) {
        tasks[i] = (struct gc_task){.run = take_steps, .context = &spread};
        gc_workers_submit(workers, &tasks[i]);
    }
    take_steps(&spread);
    for (size_t i = 0; i < helpers; i++)
        gc_workers_wait(workers, &tasks[i]);
    free(tasks);
    return gc_outcome_restore(&spread.outcome);
}
