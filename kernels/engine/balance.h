/*
 * The cost model behind "auto": whether waking a GPU will pay, and then which side should take each
 * job. It reads no clock itself. The caller serializes the calls.
 */
#ifndef GC_BALANCE_H
#define GC_BALANCE_H

#include <stdbool.h>
#include <stdint.h>

enum gc_side { GC_SIDE_CPU, GC_SIDE_GPU };

/* It starts zeroed, except `threads`. Times are in seconds, and costs in seconds a byte. */
struct gc_balance {
    unsigned threads;
    uint64_t expected, done;
    double start, end; /* of the jobs since the last long pause */
    double busy[2];    /* how long threads have spent on each side's jobs */
    double cost[2];

    /* The caller measures these two; they are 0 until then. */
    double copy_cost;   /* of one pass over memory */
    double cipher_cost; /* of the cipher alone; without it, a whole job counts as cipher */
};

void gc_balance_record(struct gc_balance *balance, enum gc_side side, uint64_t size, double start,
                       double end);

bool gc_balance_gpu_pays(const struct gc_balance *balance, double now);

/* Whether saving this many seconds repays the start of a GPU and its shutdown. */
bool gc_balance_repays_waking(double saving);

/* How many bytes a thread should give the CPU at once, so that it soon comes back to choose. */
uint64_t gc_balance_cpu_share(const struct gc_balance *balance);

/* Which side should take the next job, once the GPU is ready. */
enum gc_side gc_balance_choose(struct gc_balance *balance);

#endif
