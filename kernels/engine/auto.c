#include "kernels/engine/auto.h"

#include <stdlib.h>

#include "kernels/base/clock.h"
#include "kernels/base/numbers.h"
#include "kernels/base/workers.h"
#include "kernels/engine/backends.h"
#include "kernels/engine/balance.h"
#include "kernels/engine/selftest.h"
#include "kernels/engine/trial.h"
#include "kernels/job/key_state.h"

/* Below this, a GPU's latency outweighs its speed. The pipelines make no smaller full jobs. */
enum { LEAST_GPU_JOB = 64 * 1024 };

/* Waiting for a GPU may cost this share of what it would save, and at most so many seconds. */
static const double waiting_share = 0.02, longest_wait = 2;

struct gc_auto {
    struct gc_device *cpu;
    struct gc_engine_config config;

    pthread_mutex_t lock;
    enum { ASLEEP, WAKING, READY, RETIRED } state;
    struct gc_balance balance;
    unsigned running; /* threads that have chosen a side, and not yet finished there */
    pthread_cond_t room;
    bool helped;
    bool takes_jobs; /* a GPU that a batch woke may still be no use for the cipher */
    double saving;   /* that a GPU would have made on the batches so far */

    bool has_waker;
    pthread_cond_t woken;
    struct timespec deadline; /* until when it is worth waiting for that */
    pthread_t waker;
    const struct gc_cipher *cipher; /* of the latest job; the waker self-tests this one */
    enum gc_direction direction;
    const struct gc_operation *operation; /* it tests this instead, if a batch started it */
    struct gc_device *gpu;
    struct gc_selftests tests;
};

struct gc_auto *gc_auto_create(struct gc_device *cpu, const struct gc_engine_config *config)
{
    struct gc_auto *chooser = malloc(sizeof *chooser);
    if (chooser)
        *chooser = (struct gc_auto){.cpu = cpu,
                                    .config = *config,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .room = PTHREAD_COND_INITIALIZER,
                                    .woken = PTHREAD_COND_INITIALIZER,
                                    .balance = {.threads = config->threads},
                                    .tests = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    return chooser;
}

static void close_gpu(struct gc_auto *chooser)
{
    if (chooser->gpu)
        chooser->gpu->backend->close(chooser->gpu);
    chooser->gpu = NULL;
    gc_selftests_release(&chooser->tests);
}

void gc_auto_destroy(struct gc_auto *chooser)
{
    if (!chooser)
        return;
    if (chooser->has_waker)
        pthread_join(chooser->waker, NULL);
    close_gpu(chooser);
    free(chooser);
}

static gc_status test_gpu(struct gc_auto *chooser)
{
    if (chooser->operation)
        return gc_selftest_operation(&chooser->tests, chooser->gpu, chooser->cpu,
                                     chooser->operation);
    return gc_selftest(&chooser->tests, chooser->gpu, chooser->cpu, chooser->cipher,
                       chooser->direction);
}

static void *wake(void *context)
{
    struct gc_auto *chooser = context;

    for (size_t i = 0; gc_gpu_backends[i] && !chooser->gpu; i++) {
        const struct gc_backend *backend = gc_gpu_backends[i];
        struct gc_device_count available;
        if (backend->count(&available) != GC_OK || chooser->config.device >= available.gpus ||
            backend->open(&chooser->gpu, &chooser->config) != GC_OK || test_gpu(chooser) != GC_OK)
            close_gpu(chooser);
    }
    pthread_mutex_lock(&chooser->lock);
    chooser->state = chooser->gpu ? READY : RETIRED;
    pthread_cond_broadcast(&chooser->room);
    pthread_cond_broadcast(&chooser->woken);
    pthread_mutex_unlock(&chooser->lock);
    return NULL;
}

/* Timing the cipher alone is costly, so it is done only once the job times favour a GPU. */
static bool gpu_pays(struct gc_auto *chooser, const struct gc_job *job)
{
    struct gc_balance *balance = &chooser->balance;

    if (chooser->cipher != job->key->cipher)
        balance->cipher_cost = 0;
    chooser->cipher = job->key->cipher;
    chooser->direction = job->key->direction;

    if (balance->copy_cost == 0)
        balance->copy_cost = gc_trial_copy(job);
    if (balance->cipher_cost == 0) {
        if (!gc_balance_gpu_pays(balance, gc_now()))
            return false;
        balance->cipher_cost = gc_trial_cipher(chooser->cpu, job);
    }
    return gc_balance_gpu_pays(balance, gc_now());
}

/* The lock is held, for this and the next. */
static void start_waking(struct gc_auto *chooser)
{
    chooser->has_waker = gc_thread_start(&chooser->waker, wake, chooser) == GC_OK;
    chooser->state = chooser->has_waker ? WAKING : RETIRED;
}

/* A driver starts in half the time if it finds a quarter of the cores free. */
static void wait_for_room(struct gc_auto *chooser)
{
    uint64_t most_running = gc_max(chooser->config.threads * 3 / 4, 1);
    while (chooser->state == WAKING && chooser->running >= most_running)
        pthread_cond_wait(&chooser->room, &chooser->lock);
    chooser->running++;
}

/* Also says how much of the job the CPU should take before the choice is made again. */
static enum gc_side choose(struct gc_auto *chooser, const struct gc_job *job, size_t *cpu_share)
{
    pthread_mutex_lock(&chooser->lock);
    if (!chooser->takes_jobs && (chooser->state == ASLEEP || chooser->state == READY))
        chooser->takes_jobs = chooser->balance.done > 0 && gpu_pays(chooser, job);
    if (chooser->takes_jobs && chooser->state == ASLEEP)
        start_waking(chooser);
    wait_for_room(chooser);

    enum gc_side side = chooser->state == READY && chooser->takes_jobs
                            ? gc_balance_choose(&chooser->balance)
                            : GC_SIDE_CPU;
    *cpu_share = chooser->state == RETIRED ? job->in_size : gc_balance_cpu_share(&chooser->balance);
    pthread_mutex_unlock(&chooser->lock);
    return side;
}

static gc_status run_on(struct gc_auto *chooser, enum gc_side side, struct gc_job *job)
{
    struct gc_device *device = side == GC_SIDE_GPU ? chooser->gpu : chooser->cpu;
    gc_status status = GC_OK;
    if (side == GC_SIDE_GPU)
        status = gc_selftest(&chooser->tests, device, chooser->cpu, job->key->cipher,
                             job->key->direction);
    double start = gc_now();
    if (status == GC_OK)
        status = device->backend->run(device, job);
    double end = gc_now();

    pthread_mutex_lock(&chooser->lock);
    if (status == GC_OK) {
        gc_balance_record(&chooser->balance, side, job->in_size, start, end);
        chooser->helped |= side == GC_SIDE_GPU;
    } else if (side == GC_SIDE_GPU && status != GC_ERR_AUTH) {
        chooser->state = RETIRED;
    }
    pthread_mutex_unlock(&chooser->lock);
    return status;
}

/* Runs the start of the job, or all of it, and shrinks it to that. */
static gc_status run_part(struct gc_auto *chooser, struct gc_job *job)
{
    size_t share;
    gc_status status = GC_OK;

    if (choose(chooser, job, &share) == GC_SIDE_CPU || run_on(chooser, GC_SIDE_GPU, job) != GC_OK) {
        share = gc_round_up(gc_max(share, LEAST_GPU_JOB), job->key->framing.in_unit);
        if (job->in_size >= share + LEAST_GPU_JOB)
            *job = gc_job_slice(job, 0, share);
        status = run_on(chooser, GC_SIDE_CPU, job);
    }
    gc_auto_leave(chooser);
    return status;
}

gc_status gc_auto_run(struct gc_auto *chooser, struct gc_job *job)
{
    if (job->key->kernel == GC_NO_KERNEL || job->in_size < LEAST_GPU_JOB)
        return chooser->cpu->backend->run(chooser->cpu, job);

    gc_status status = GC_OK;
    job->out_size = 0;
    for (size_t at = 0; status == GC_OK && at < job->in_size;) {
        struct gc_job part = gc_job_slice(job, at, job->in_size);
        status = run_part(chooser, &part);
        job->out_size += part.out_size;
        at += part.in_size;
    }
    return status;
}

static struct timespec time_after(double seconds)
{
    struct timespec now = {0};

    (void)clock_gettime(CLOCK_REALTIME, &now); /* cannot fail for this clock */
    int64_t nanoseconds =
        now.tv_nsec + (int64_t)((seconds < longest_wait ? seconds : longest_wait) * 1e9);
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

void gc_auto_offer(struct gc_auto *chooser, const struct gc_operation *operation, double now,
                   double later)
{
    pthread_mutex_lock(&chooser->lock);
    chooser->saving += now;
    if (chooser->state == ASLEEP && gc_balance_repays_waking(chooser->saving + later)) {
        chooser->operation = operation;
        chooser->deadline = time_after(waiting_share * (chooser->saving + later));
        start_waking(chooser);
    }
    pthread_mutex_unlock(&chooser->lock);
}

bool gc_auto_await(struct gc_auto *chooser)
{
    pthread_mutex_lock(&chooser->lock);
    while (chooser->state == WAKING &&
           pthread_cond_timedwait(&chooser->woken, &chooser->lock, &chooser->deadline) == 0)
        continue;
    bool ready = chooser->state == READY;
    pthread_mutex_unlock(&chooser->lock);
    return ready;
}

bool gc_auto_enter(struct gc_auto *chooser)
{
    pthread_mutex_lock(&chooser->lock);
    wait_for_room(chooser);
    bool ready = chooser->state == READY;
    pthread_mutex_unlock(&chooser->lock);
    return ready;
}

void gc_auto_leave(struct gc_auto *chooser)
{
    pthread_mutex_lock(&chooser->lock);
    chooser->running--;
    pthread_cond_signal(&chooser->room);
    pthread_mutex_unlock(&chooser->lock);
}

const struct gc_device *gc_auto_try_slice(struct gc_auto *chooser, const struct gc_slice *slice)
{
    struct gc_device *gpu = chooser->gpu;

    gc_status status =
        gc_selftest_operation(&chooser->tests, gpu, chooser->cpu, slice->batch->operation);
    if (status == GC_OK)
        status = gpu->backend->run_slice(gpu, slice);

    pthread_mutex_lock(&chooser->lock);
    chooser->helped |= status == GC_OK;
    if (status != GC_OK && status != GC_ERR_UNSUPPORTED)
        chooser->state = RETIRED;
    pthread_mutex_unlock(&chooser->lock);
    return gpu;
}

void gc_auto_retire(struct gc_auto *chooser)
{
    pthread_mutex_lock(&chooser->lock);
    chooser->state = RETIRED;
    pthread_mutex_unlock(&chooser->lock);
}

bool gc_auto_is_waking(struct gc_auto *chooser)
{
    pthread_mutex_lock(&chooser->lock);
    bool waking = chooser->state == WAKING;
    pthread_mutex_unlock(&chooser->lock);
    return waking;
}

void gc_auto_expect(struct gc_auto *chooser, uint64_t size)
{
    if (size < LEAST_GPU_JOB)
        return;
    pthread_mutex_lock(&chooser->lock);
    chooser->balance.expected += size;
    pthread_mutex_unlock(&chooser->lock);
}

const struct gc_device *gc_auto_helper(struct gc_auto *chooser)
{
    pthread_mutex_lock(&chooser->lock);
    const struct gc_device *gpu = chooser->helped ? chooser->gpu : NULL;
    pthread_mutex_unlock(&chooser->lock);
    return gpu;
}
