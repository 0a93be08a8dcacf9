#ifndef GC_CLOCK_H
#define GC_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment. */
static inline double gc_now(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now); /* cannot fail for this clock */
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Sorts the few times that it is given. */
static inline double gc_median(double *times, int count)
{
    for (int i = 1; i < count; i++) {
        for (int j = i; j > 0 && times[j] < times[j - 1]; j--) {
            double earlier = times[j - 1];
            times[j - 1] = times[j];
            times[j] = earlier;
        }
    }
    return times[count / 2];
}

#endif
