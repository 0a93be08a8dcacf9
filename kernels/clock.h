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

#endif
