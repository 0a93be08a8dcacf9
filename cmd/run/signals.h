/* Ending on a signal without leaving anything behind, and never in the middle of a commit. */
#ifndef GC_SIGNALS_H
#define GC_SIGNALS_H

#include "io/file/hooks.h"
#include "kernels/base/status.h"

/*
 * Call once, before the first thread. A signal that ends the process then waits for every hold,
 * runs the clean-ups and is raised again. One that was ignored at start stays so. SIGXFSZ and
 * SIGPIPE are ignored, so that the write fails and can be reported. A SIGBUS in a file mapping
 * becomes an error of that mapping.
 */
GC_CHECKED gc_status gc_signals_install(void);

/*
 * Between these, no signal ends the process. They nest, and belong to one thread. Once a signal is
 * waiting, a thread that begins a hold stops there, so a holder must not wait for such a thread.
 */
void gc_signals_hold(void);
void gc_signals_release(void);

void gc_signals_add_cleanup(struct gc_cleanup *cleanup);
void gc_signals_remove_cleanup(struct gc_cleanup *cleanup);

/* The four calls above, for io/. */
extern const struct gc_hooks gc_signal_hooks;

/* The same for a run's last output: once that is in place, signals stay held and the run exits 0.
 */
extern const struct gc_hooks gc_last_output_hooks;

#endif
