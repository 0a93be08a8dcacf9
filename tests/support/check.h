/* The framework of the C tests. A program is a list of RUN(test) in main, then check_end(). */
#ifndef GC_TESTS_CHECK_H
#define GC_TESTS_CHECK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/base/status.h"

static unsigned check_passed, check_skipped;
static bool check_skipping;
static char check_context[512];

/* Names the case in hand, for the message if a check fails. */
#define CONTEXT(...) snprintf(check_context, sizeof check_context, __VA_ARGS__)

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, #condition))
#define CHECK_OK(call) CHECK((call) == GC_OK)

#define SKIP(reason)                    \
    do {                                \
        printf("# skip: %s\n", reason); \
        check_skipping = true;          \
        return;                         \
    } while (0)

#define RUN(test) check_run(test, #test)

_Noreturn static inline void check_fail(const char *file, int line, const char *condition)
{
    printf("%s:%d: FAILED: %s\n  case: %s\n  last failure text: %s\n", file, line, condition,
           check_context, gc_failure());
    fflush(stdout);
    _Exit(1);
}

static inline void check_run(void (*test)(void), const char *name)
{
    check_skipping = false;
    check_context[0] = '\0';
    test();
    ++*(check_skipping ? &check_skipped : &check_passed);
    printf("%s %s\n", check_skipping ? "skipped" : "ok", name);
    fflush(stdout);
}

static inline int check_end(void)
{
    printf("%u passed, 0 failed, %u skipped\n", check_passed, check_skipped);
    return 0;
}

/* SplitMix64: the same bytes on every run. */
static inline uint64_t check_random(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline void check_fill(void *buffer, size_t size, uint64_t *seed)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++, bits >>= 8) {
        if (i % 8 == 0)
            bits = check_random(seed);
        ((uint8_t *)buffer)[i] = (uint8_t)bits;
    }
}

#endif
