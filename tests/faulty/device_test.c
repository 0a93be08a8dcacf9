/* What "auto" and the queue do with a GPU, shown with one that we can watch and break. */
#include <string.h>
#include <unistd.h>

#include "kernels/base/clock.h"
#include "kernels/engine/auto.h"
#include "tests/faulty/device.h"
#include "tests/support/check.h"
#include "tests/support/reference.h"
#include "tests/support/scratch.h"

enum { CHUNK = 128 << 10, SIZE = 24 * CHUNK + 5, PATIENCE = 120 };

static const struct gc_cipher *cipher;
static uint8_t plain[SIZE], encrypted[SIZE];

/* Linked in place of the real timing: under TSan, a copy can cost as much as the cipher. */
double steady_copy_cost(const struct gc_job *job) __asm__("__wrap_gc_trial_copy");
double steady_copy_cost(const struct gc_job *job)
{
    (void)job;
    return 1 / 5e9;
}

/* Under "auto" it has a slow cipher and is promised endless work, so a GPU will pay. */
static struct gc_engine *open_on_threads(const char *backend, const char *fault, unsigned threads)
{
    struct gc_engine *engine;
    faulty_device = (struct faulty_device){.fault = fault};
    CHECK_OK(gc_engine_open(
        &engine,
        &(struct gc_engine_config){.backend = backend, .threads = threads, .simd = "scalar"}));
    gc_engine_expect(engine, (uint64_t)1 << 60);
    return engine;
}

static struct gc_engine *open_engine(const char *backend, const char *fault)
{
    return open_on_threads(backend, fault, 2);
}

static gc_status encrypt(struct gc_engine *engine, enum gc_pipeline pipeline)
{
    struct gc_transfer transfer = {.engine = engine, .pipeline = pipeline, .chunk_size = CHUNK};
    CHECK_OK(gc_key_create(&transfer.key, cipher, GC_ENCRYPT, plain, plain));
    gc_status status = scratch_transfer(transfer, "plain", "result", 0);
    CHECK(status == GC_OK ? scratch_holds("result", encrypted, SIZE) : access("result", F_OK) != 0);
    gc_key_destroy(transfer.key);
    return status;
}

static void encrypt_until(const _Atomic int *counter, int wanted, struct gc_engine *engine,
                          enum gc_pipeline pipeline)
{
    for (double start = gc_now(); *counter < wanted;) {
        CHECK(gc_now() - start < PATIENCE);
        CHECK_OK(encrypt(engine, pipeline));
    }
}

static void a_sound_gpu_joins_the_cpu(void)
{
    char text[256];
    struct gc_engine *engine = open_engine("auto", "none");
    CHECK(faulty_device.starts == 0);
    encrypt_until(&faulty_device.jobs, 20, engine, GC_PIPELINE_MMAP);
    gc_engine_describe(engine, text, sizeof text);
    CHECK(strcmp(text, "cpu (scalar, 2 threads) + cuda (the faulty device)") == 0);
    gc_engine_close(engine);
}

static void the_cpu_takes_over_from_a_gpu_that_fails(void)
{
    static const char *const faults[] = {"start", "self-test", "halfway"};
    for (size_t i = 0; i < GC_COUNT(faults); i++) {
        for (enum gc_pipeline pipeline = 1; gc_pipeline_names[pipeline]; pipeline++) {
            CONTEXT("%s, %s", faults[i], gc_pipeline_names[pipeline]);
            struct gc_engine *engine = open_engine("auto", faults[i]);
            encrypt_until(&faulty_device.failures, 1, engine, pipeline);

            int jobs = faulty_device.jobs; /* it is retired, and not woken again */
            CHECK_OK(encrypt(engine, pipeline));
            CHECK(faulty_device.jobs == jobs && faulty_device.starts == 1);
            CHECK(jobs == (int)i || i == 2);
            gc_engine_close(engine);
        }
    }
}

static void a_device_that_borrows_the_cpu_is_never_picked(void)
{
    struct gc_engine *engine = open_engine("auto", "none");
    faulty_device.borrows_cpu = true;
    encrypt_until(&faulty_device.counts, 1, engine, GC_PIPELINE_MMAP);
    gc_engine_close(engine);
    CHECK(faulty_device.starts == 0);
}

/* A CPU whose cipher costs next to nothing, but which waits for output that it has not touched. */
static gc_status run_on_slow_pages(struct gc_device *device, struct gc_job *job)
{
    (void)device;
    if (job->out[job->in_size - 1] == 0)
        usleep(50000);
    memset(job->out, 1, job->in_size);
    job->out_size = job->in_size;
    return GC_OK;
}

static gc_status run_slow_cipher(struct gc_device *device, struct gc_job *job)
{
    job->out[job->in_size - 1] = 0;
    return run_on_slow_pages(device, job);
}

static bool wakes_a_gpu(gc_status (*run)(struct gc_device *device, struct gc_job *job))
{
    static uint8_t untouched[4][CHUNK];
    struct gc_device cpu = {.backend = &(struct gc_backend){.run = run}};
    struct gc_auto *chooser = gc_auto_create(&cpu, &(struct gc_engine_config){.threads = 1});
    struct gc_job job = {.in = plain, .in_size = CHUNK};

    CHECK(chooser);
    memset(untouched, 0, sizeof untouched);
    faulty_device = (struct faulty_device){.fault = "start"};
    gc_auto_expect(chooser, (uint64_t)1 << 60);
    CHECK_OK(gc_key_create(&job.key, cipher, GC_ENCRYPT, plain, plain));
    for (size_t i = 0; i < GC_COUNT(untouched); i++) {
        job.out = untouched[i];
        CHECK_OK(gc_auto_run(chooser, &job));
    }
    gc_key_destroy(job.key);
    gc_auto_destroy(chooser);
    return faulty_device.starts > 0;
}

static void a_slow_cipher_wakes_a_gpu_but_slow_pages_do_not(void)
{
    CHECK(wakes_a_gpu(run_slow_cipher));
    CHECK(!wakes_a_gpu(run_on_slow_pages));
}

static _Atomic int pinnings;

/* Holds every buffer but the first back until a chunk has been read and has reached the device. */
static void pin_slowly(void)
{
    for (double start = gc_now(); pinnings > 0 && faulty_device.jobs < 2; usleep(1000))
        CHECK(gc_now() - start < PATIENCE);
    pinnings++;
}

static void the_queue_starts_with_one_buffer_and_recycles_a_few(void)
{
    struct gc_engine *engine = open_engine("cuda", "none");
    faulty_device.on_pinning = pin_slowly;
    for (int file = 0; file < 5; file++)
        CHECK_OK(encrypt(engine, GC_PIPELINE_QUEUE));
    CHECK(faulty_device.jobs > 5 * 24 && pinnings > 1 && pinnings <= 6);
    CHECK(gc_pool_allocations(gc_engine_pool(engine)) == (size_t)pinnings);
    gc_engine_close(engine);
}

static _Atomic bool closing;

static void start_slowly(void)
{
    while (!closing)
        usleep(1000);
    usleep(100000);
}

static void closing_waits_for_a_gpu_that_is_starting_and_stops_it(void)
{
    for (unsigned threads = 1; threads <= 2; threads++) { /* a lone thread must not stand aside */
        struct gc_engine *engine = open_on_threads("auto", "none", threads);
        closing = false;
        faulty_device.on_starting = start_slowly;
        encrypt_until(&faulty_device.starts, 1, engine, GC_PIPELINE_MMAP);
        closing = true;
        gc_engine_close(engine);
        CHECK(faulty_device.stops == 1);
    }
}

static _Atomic int jobs_at_once, overlaps;

static gc_status run_slowly(struct gc_device *device, struct gc_job *job)
{
    (void)device;
    overlaps += jobs_at_once++ > 0;
    usleep(5000);
    jobs_at_once--;
    job->out_size = job->in_size;
    return GC_OK;
}

struct shared_job {
    struct gc_auto *chooser;
    struct gc_job job;
};

static gc_status run_shared_job(void *context, uint64_t index)
{
    (void)index;
    struct shared_job shared_job = *(struct shared_job *)context;
    return gc_auto_run(shared_job.chooser, &shared_job.job);
}

static void one_of_two_threads_makes_room_for_a_gpu_that_is_starting(void)
{
    static uint8_t out[CHUNK];
    struct gc_device cpu = {.backend = &(struct gc_backend){.run = run_slowly}};
    struct shared_job shared_job = {gc_auto_create(&cpu, &(struct gc_engine_config){.threads = 2}),
                                    {.in = plain, .in_size = CHUNK, .out = out}};
    struct gc_workers *workers;

    CHECK(shared_job.chooser);
    closing = false;
    faulty_device = (struct faulty_device){.fault = "start", .on_starting = start_slowly};
    gc_auto_expect(shared_job.chooser, (uint64_t)1 << 60);
    CHECK_OK(gc_key_create(&shared_job.job.key, cipher, GC_ENCRYPT, plain, plain));
    for (double start = gc_now(); !gc_auto_is_waking(shared_job.chooser);) {
        CHECK(gc_now() - start < PATIENCE);
        CHECK_OK(run_shared_job(&shared_job, 0));
    }

    CHECK_OK(gc_workers_create(&workers, 2));
    CHECK_OK(gc_workers_spread(workers, 8, run_shared_job, &shared_job));
    closing = true;
    gc_workers_destroy(workers);
    gc_key_destroy(shared_job.job.key);
    gc_auto_destroy(shared_job.chooser);
    CHECK(overlaps == 0);
}

/* The engine stays reachable, since an abandoned one is left to the end of the process. */
static void a_run_does_not_wait_for_a_gpu_that_is_starting(void)
{
    static struct gc_engine *engine;
    engine = open_on_threads("auto", "hang", 4); /* one of four stands aside for it */
    encrypt_until(&faulty_device.starts, 1, engine, GC_PIPELINE_MMAP);
    gc_engine_abandon(engine);
    CHECK(faulty_device.jobs == 0);
}

int main(void)
{
    uint64_t seed = 4;
    scratch_enter();
    check_fill(plain, SIZE, &seed);
    scratch_write("plain", plain, SIZE);
    CHECK_OK(gc_cipher_find(&cipher, "serpent-128-ctr"));
    reference_encrypt(cipher, plain, plain, encrypted, plain, SIZE);

    RUN(a_sound_gpu_joins_the_cpu);
    RUN(the_cpu_takes_over_from_a_gpu_that_fails);
    RUN(a_device_that_borrows_the_cpu_is_never_picked);
    RUN(a_slow_cipher_wakes_a_gpu_but_slow_pages_do_not);
    RUN(the_queue_starts_with_one_buffer_and_recycles_a_few);
    RUN(closing_waits_for_a_gpu_that_is_starting_and_stops_it);
    RUN(one_of_two_threads_makes_room_for_a_gpu_that_is_starting);
    RUN(a_run_does_not_wait_for_a_gpu_that_is_starting);
    return check_end();
}
