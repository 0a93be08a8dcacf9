/* A shared library that is loaded on first use, so that other commands start without it. */
#ifndef GC_DYNAMIC_H
#define GC_DYNAMIC_H

#include <pthread.h>

#include "kernels/base/status.h"

struct gc_dynamic {
    const char *file;
    const struct gc_symbol {
        const char *name; /* NULL ends the list */
        void *pointer;    /* the address of a function pointer */
    } * symbols;
    pthread_mutex_t lock;
    _Atomic bool loaded;
};

/* Fills in the pointers, once. Thread-safe. */
GC_CHECKED gc_status gc_dynamic_load(struct gc_dynamic *library);

#endif
