#include "kernels/engine/balance.h"

#include "kernels/base/numbers.h"

/* Seconds to start a driver and to shut it down at exit. Measuring them would cost as much. */
static const double wake_time = 0.2, shutdown_time = 0.15;

static const double least_elapsed = 0.01; /* before any estimate is trusted */
static const double long_pause = 1;
static const double cpu_share_time = 0.004;
static const double slower_side_share = 1.0 / 32;

/* A GPU job is copied into pinned memory and out again; each costs three copies to the cache. */
static const double copies_for_gpu = 6;

/* A host program may leave its engine idle for hours, which says nothing of the work to come. */
static void start_afresh(struct gc_balance *balance, double start)
{
    balance->expected -= gc_min(balance->expected, balance->done);
    balance->done = 0;
    balance->start = start;
    balance->busy[GC_SIDE_CPU] = balance->busy[GC_SIDE_GPU] = 0;
}

void gc_balance_record(struct gc_balance *balance, enum gc_side side, uint64_t size, double start,
                       double end)
{
    if (balance->done == 0 || start - balance->end > long_pause)
        start_afresh(balance, start);
    balance->end = end;
    balance->done += size;
    balance->busy[side] += end - start;

    /* Noise only ever makes a job slower, so the estimate falls at once but rises slowly. */
    double cost = (end - start) / (double)size, ceiling = 1.05 * balance->cost[side];
    balance->cost[side] = ceiling > 0 && cost > ceiling ? ceiling : cost;
}

bool gc_balance_gpu_pays(const struct gc_balance *balance, double now)
{
    double elapsed = now - balance->start;
    if (balance->done == 0 || elapsed < least_elapsed)
        return false;

    /* A stream of unknown length is taken to be half over. */
    double remaining = elapsed;
    if (balance->expected >= balance->done)
        remaining *= (double)(balance->expected - balance->done) / (double)balance->done;

    /* Job times include page faults and the copy's does not, so prefer the time taken in cache. */
    double cipher_cost = balance->cost[GC_SIDE_CPU];
    if (balance->cipher_cost > 0 && balance->cipher_cost < cipher_cost)
        cipher_cost = balance->cipher_cost;

    double share_in_jobs = balance->busy[GC_SIDE_CPU] / (elapsed * balance->threads);
    double gain = share_in_jobs * (1 - copies_for_gpu * balance->copy_cost / cipher_cost);
    return gain > 0.25 && (remaining - wake_time) * gain > shutdown_time;
}

bool gc_balance_repays_waking(double saving)
{
    return saving > wake_time + shutdown_time;
}

uint64_t gc_balance_cpu_share(const struct gc_balance *balance)
{
    double cost = balance->cost[GC_SIDE_CPU];
    return cost > 0 ? (uint64_t)(cpu_share_time / cost) : 0;
}

enum gc_side gc_balance_choose(struct gc_balance *balance)
{
    if (balance->cost[GC_SIDE_GPU] == 0) /* start low: its first jobs are slowed by pinning */
        balance->cost[GC_SIDE_GPU] = balance->cost[GC_SIDE_CPU] / 8;

    /* The slower side keeps a small share, which keeps its estimate fresh. */
    enum gc_side slower =
        balance->cost[GC_SIDE_GPU] > balance->cost[GC_SIDE_CPU] ? GC_SIDE_GPU : GC_SIDE_CPU;
    enum gc_side faster = slower == GC_SIDE_GPU ? GC_SIDE_CPU : GC_SIDE_GPU;
    return balance->busy[slower] < slower_side_share * balance->busy[faster] ? slower : faster;
}
