/* The progress line: bytes, percent, rate and time left. One display runs at a time. */
#ifndef GC_PROGRESS_H
#define GC_PROGRESS_H

#include "io/pipeline/transfer.h"

enum gc_progress_mode {
    GC_PROGRESS_AUTO, /* on a terminal, after one second */
    GC_PROGRESS_ALWAYS,
    GC_PROGRESS_ON_REQUEST, /* SIGUSR1 prints the line once, in every mode */
};

/* Zeroed, it is stopped. */
struct gc_progress {
    struct gc_meter meter;

    /* progress.c's own */
    enum gc_progress_mode mode;
    double start;
    bool running;
    atomic_bool stopping;
    pthread_t thread;
};

/* Call once, early: from then on SIGUSR1 does not end the process. */
GC_CHECKED gc_status gc_progress_install(void);

/*
 * Watches the meter from a thread, unless the work is too `brief` to repay one. If there is none to
 * be had, the run goes on without.
 */
void gc_progress_start(struct gc_progress *progress, enum gc_progress_mode mode, bool brief);

void gc_progress_stop(struct gc_progress *progress);

enum { GC_BYTES_TEXT_SIZE = 24 };

/* "512 B", "1.5 GB": in powers of 1000. */
void gc_format_bytes(char text[GC_BYTES_TEXT_SIZE], double bytes);

#endif
