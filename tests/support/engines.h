/* One test body, on everything that this machine has. $BACKEND narrows that to one back end. */
#ifndef GC_TESTS_ENGINES_H
#define GC_TESTS_ENGINES_H

#include "kernels/engine/engine.h"

struct test_engine {
    struct gc_engine *engine;
    char name[256];
    bool gpu;    /* it has no chained modes and no generic path */
    bool lesser; /* held to a lower SIMD level or a smaller table layout */
    bool slow;   /* OpenCL on a CPU, with kernels that are not optimised */
};

/*
 * Opens device 0 of each back end, and then its lesser forms if those are wanted. It says which
 * back ends it skips, and fails if $BACKEND is one of them. Ends with a NULL engine.
 */
const struct test_engine *engines_open(bool with_lesser);

/* Loops over the list, which the program keeps in `engines`. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_ENGINE(each) for (const struct test_engine *each = engines; each->engine; each++)

/* For a long sweep of cases: a slow engine takes every fifth, and any other takes all. */
bool engine_takes_case(const struct test_engine *engine);

/* Takes the slow engines off the list, for tests that mostly repeat what those have run. */
void engines_close_slow(void);

void engines_close(void);

#endif
