/* Ending on a signal without leaving anything behind, and never in the middle of a commit. */
#ifndef GC_SIGNALS_H
#define GC_SIGNALS_H

#include "kernels/base/status.h"

/*
 * Call once, before the first thread. A signal that ends the process then waits for every hold,
 * runs the clean-ups and is raised again. One that was ignored at start stays so. SIGXFSZ and
 * SIGPIPE are ignored, so that the write fails and can be reported.
 */
GC_CHECKED gc_status gc_signals_install(void);

/*
 * Between these, no signal ends the process. They nest, and belong to one thread. Once a signal is
 * waiting, a thread that begins a hold stops there, so a holder must not wait for such a thread.
 */
void gc_signals_hold(void);
void gc_signals_release(void);

/* Something to undo if a signal ends the process. `run` must be async-signal-safe. */
struct gc_cleanup {
    void (*run)(void *context);
    void *context;
    struct gc_cleanup *next;
};
void gc_signals_add_cleanup(struct gc_cleanup *cleanup);
void gc_signals_remove_cleanup(struct gc_cleanup *cleanup);

#endif
