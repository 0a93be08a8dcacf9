#include "kernels/engine/trial.h"

#include <math.h>
#include <string.h>

#include "kernels/base/clock.h"
#include "kernels/base/numbers.h"
#include "kernels/job/key_state.h"
#include "pinned/secret.h"

enum { SAMPLE_SIZE = 16 * 1024, COPY_TRIES = 8, CIPHER_TRIES = 3 };

static double best_cost(double best, double start, size_t size)
{
    double cost = (gc_now() - start) / (double)size;
    return cost < best ? cost : best;
}

double gc_trial_copy(const struct gc_job *job)
{
    uint8_t scratch[SAMPLE_SIZE];
    size_t end = gc_min(job->in_size, COPY_TRIES * sizeof scratch);
    double best = INFINITY;

    for (size_t at = 0; at + sizeof scratch <= end; at += sizeof scratch) {
        double start = gc_now();
        memcpy(scratch, job->in + at, sizeof scratch);
        gc_wipe(scratch, sizeof scratch);
        best = best_cost(best, start, sizeof scratch);
    }
    return best;
}

double gc_trial_cipher(struct gc_device *cpu, const struct gc_job *job)
{
    struct gc_job sample =
        gc_job_slice(job, 0, gc_round_up(SAMPLE_SIZE, job->key->framing.in_unit));
    double best = INFINITY;

    for (int i = 0; i < CIPHER_TRIES; i++) {
        double start = gc_now();
        if (cpu->backend->run(cpu, &sample) != GC_OK)
            return 0;
        best = best_cost(best, start, sample.in_size);
    }
    return best;
}
