/* The judgement behind "auto", on made-up times. */
#include "kernels/base/numbers.h"
#include "kernels/engine/balance.h"
#include "tests/support/check.h"

/* One thread has run for 0.1 s, `share` of it in a cipher of `rate`. Copies make 10 GB/s. */
static bool pays(double rate, double share, uint64_t expected)
{
    struct gc_balance balance = {.threads = 1, .expected = expected, .copy_cost = 1e-10};
    gc_balance_record(&balance, GC_SIDE_CPU, (uint64_t)(rate * share / 10), 5, 5 + share / 10);
    return gc_balance_gpu_pays(&balance, 5.1);
}

static void a_gpu_pays_only_for_much_work_in_a_slow_cipher(void)
{
    CHECK(pays(0.3e9, 0.9, 4 * GC_GIB));
    CHECK(!pays(0.3e9, 0.9, 100 * GC_MIB));  /* over before the GPU is awake */
    CHECK(!pays(6e9, 0.9, 1000 * GC_GIB));   /* staging would cost more than the cipher */
    CHECK(!pays(0.3e9, 0.1, 1000 * GC_GIB)); /* the disk is what holds it back */
}

/* The same, with much to do in jobs of 0.1 GB/s, when the cipher alone has been timed at `rate`. */
static bool pays_after_trial(double rate)
{
    struct gc_balance balance = {
        .threads = 1, .expected = 4 * GC_GIB, .copy_cost = 1e-10, .cipher_cost = 1 / rate};
    gc_balance_record(&balance, GC_SIDE_CPU, 10000000, 5, 5.1);
    return gc_balance_gpu_pays(&balance, 5.1);
}

static void the_cipher_alone_decides_however_long_jobs_take(void)
{
    CHECK(!pays_after_trial(6e9));  /* slow pages */
    CHECK(pays_after_trial(0.5e9)); /* a slow cipher, on a core that others share */
}

/* How many tenths of a second of steady work, from `start` on, it takes for a GPU to pay. */
static int tenths_until_it_pays(struct gc_balance *balance, double start)
{
    int tenths = 0;
    for (; tenths < 100 && !gc_balance_gpu_pays(balance, start + tenths / 10.0); tenths++)
        gc_balance_record(balance, GC_SIDE_CPU, 10000000, start + tenths / 10.0,
                          start + (tenths + 1) / 10.0);
    return tenths;
}

static void a_pipe_earns_a_gpu_by_lasting(void)
{
    int tenths = tenths_until_it_pays(&(struct gc_balance){.threads = 1, .copy_cost = 1e-10}, 0);
    CHECK(tenths > 3 && tenths < 15);
}

static void an_idle_hour_does_not_count_against_a_gpu(void)
{
    struct gc_balance fresh = {.threads = 1, .copy_cost = 1e-10}, rested = fresh;
    gc_balance_record(&rested, GC_SIDE_CPU, 1000000, 0, 0.01);
    CHECK(tenths_until_it_pays(&rested, 3600) == tenths_until_it_pays(&fresh, 3600));
}

static int jobs_on_gpu(struct gc_balance *balance, double cpu_time, double gpu_time)
{
    int count = 0;
    for (int job = 0; job < 1000; job++) {
        enum gc_side side = gc_balance_choose(balance);
        gc_balance_record(balance, side, GC_MIB, 0, side == GC_SIDE_GPU ? gpu_time : cpu_time);
        count += side == GC_SIDE_GPU;
    }
    return count;
}

static void the_faster_side_gets_most_jobs(void)
{
    struct gc_balance balance = {.threads = 1};
    gc_balance_record(&balance, GC_SIDE_CPU, GC_MIB, 0, 0.002);
    int count = jobs_on_gpu(&balance, 0.002, 0.001);
    CHECK(count > 950 && count < 1000);
    CHECK(jobs_on_gpu(&balance, 0.002, 0.010) < 50);
}

int main(void)
{
    RUN(a_gpu_pays_only_for_much_work_in_a_slow_cipher);
    RUN(the_cipher_alone_decides_however_long_jobs_take);
    RUN(a_pipe_earns_a_gpu_by_lasting);
    RUN(an_idle_hour_does_not_count_against_a_gpu);
    RUN(the_faster_side_gets_most_jobs);
    return check_end();
}
