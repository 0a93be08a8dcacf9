/*
 * A GPU that exists only in the tests, and takes the place of the real ones under the name "cuda".
 * It computes on the CPU until it is time to go wrong.
 */
#ifndef GC_TESTS_FAULTY_DEVICE_H
#define GC_TESTS_FAULTY_DEVICE_H

#include "kernels/job/batch.h"

extern struct faulty_device {
    /* "start", "hang" (in starting), "self-test", "halfway", "gullible" (it approves every
     * tag), "talkative" (it names the operation of each slice), "lying" (it passes wrong items of a
     * batch) or "none". By default, $FAULT. */
    const char *fault;
    bool borrows_cpu;                                  /* as OpenCL on a CPU does */
    void (*on_starting)(void), (*on_pinning)(void);    /* or NULL */
    void (*after_slice)(const struct gc_slice *slice); /* or NULL */

    _Atomic int counts, starts, stops, jobs, slices, failures; /* the self-tests count too */
} faulty_device;

#endif
