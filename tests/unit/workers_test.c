/* The thread pool, and how many threads it should have. */
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/base/cores.h"
#include "kernels/base/workers.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

static struct gc_workers *workers;
static _Atomic int visits[50][50];

static gc_status visit(void *row, uint64_t index)
{
    ((_Atomic int *)row)[index]++;
    return GC_OK;
}

static gc_status visit_row(void *unused, uint64_t index)
{
    (void)unused;
    return gc_workers_spread(workers, 50, visit, visits[index]);
}

static void nested_spreads_take_each_step_once(void)
{
    CHECK_OK(gc_workers_spread(workers, 50, visit_row, NULL));
    for (int i = 0; i < 50 * 50; i++)
        CHECK(visits[i / 50][i % 50] == 1);
}

static gc_status meet(void *barrier, uint64_t index)
{
    (void)index;
    pthread_barrier_wait(barrier);
    return gc_fail(GC_ERR_FORMAT, "step %d", (int)index);
}

static void steps_run_at_once_and_the_first_failure_wins(void)
{
    pthread_barrier_t barrier;
    CHECK(pthread_barrier_init(&barrier, NULL, 4) == 0);
    for (int i = 0; i < 20; i++) {
        CHECK(gc_workers_spread(workers, 4, meet, &barrier) == GC_ERR_FORMAT);
        CHECK(strcmp(gc_failure(), "step 0") == 0);
    }
}

static void put(const char *name, const char *text)
{
    scratch_write(name, text, strlen(text));
}

static void the_tightest_quota_counts(void)
{
    CHECK(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && mkdir("cpu", 0700) == 0);
    put("member", "0::/a/b\n");
    put("a/b/cpu.max", "max 100000\n");
    CHECK(gc_cgroup_cores("member", ".") == UINT_MAX);
    put("a/cpu.max", "250000 100000\n");
    CHECK(gc_cgroup_cores("member", ".") == 3);

    put("member", "5:cpuset:/a\n4:cpuacct,cpu:/hidden/by/the/container\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    CHECK(gc_cgroup_cores("member", ".") == UINT_MAX);
    put("cpu/cpu.cfs_quota_us", "50000\n");
    CHECK(gc_cgroup_cores("member", ".") == 1);
}

static void affinity_counts(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(gc_core_count() == 1);
}

int main(void)
{
    scratch_enter();
    CHECK_OK(gc_workers_create(&workers, 4));
    RUN(nested_spreads_take_each_step_once);
    RUN(steps_run_at_once_and_the_first_failure_wins);
    RUN(the_tightest_quota_counts);
    RUN(affinity_counts);
    gc_workers_destroy(workers);
    return check_end();
}
