/* The system calls that can be tampered with, and how, in a thread that seccomp has stopped. */
#ifndef GC_TESTS_INJECT_CALLS_H
#define GC_TESTS_INJECT_CALLS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct call {
    const char *name;
    int number;
    int error; /* a likely way for it to fail */
};

/* NULL if there is none. */
const struct call *call_named(const char *name);
const struct call *call_made(uint64_t number, const uint64_t arguments[6]);

/* From now on, each of them stops this process and its children for their tracer. */
bool calls_trap(void);

bool call_fail(pid_t thread, int error);

/* Sets the third argument, which is the size in read(), write() and their kin. */
bool call_resize(pid_t thread, uint64_t size);

#endif
