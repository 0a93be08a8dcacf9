/* No kernel sees a user's data before it has given a known answer on the device in hand. */
#ifndef GC_SELFTEST_H
#define GC_SELFTEST_H

#include <pthread.h>

#include "kernels/job/backend.h"

/* What one device has passed so far. It starts as {PTHREAD_MUTEX_INITIALIZER}. */
struct gc_selftests {
    pthread_mutex_t lock;
    struct gc_passed *passed;
};

/*
 * Unless it has passed already, runs a fixed job on the device and on the CPU, and compares. To
 * open chunks, the device must also reject a forgery.
 */
GC_CHECKED gc_status gc_selftest(struct gc_selftests *tests, struct gc_device *device,
                                 struct gc_device *cpu, const struct gc_cipher *cipher,
                                 enum gc_direction direction);

/* The same on the operation's sample. */
GC_CHECKED gc_status gc_selftest_operation(struct gc_selftests *tests, struct gc_device *device,
                                           struct gc_device *cpu,
                                           const struct gc_operation *operation);

void gc_selftests_release(struct gc_selftests *tests);

#endif
