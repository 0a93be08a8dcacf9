/*
 * io/ handles no signals, since it also runs inside other people's processes. A program that ends
 * on signals passes these hooks, so that none cuts a commit short or leaves a temporary behind.
 */
#ifndef GC_HOOKS_H
#define GC_HOOKS_H

/* Something to undo if a signal ends the process. `run` must be async-signal-safe. */
struct gc_cleanup {
    void (*run)(void *context);
    void *context;
    struct gc_cleanup *next;
};

/* Every call into io/ returns with its holds released. No hook may change errno. */
struct gc_hooks {
    void (*hold)(void); /* defers signals until the matching release; holds nest */
    void (*release)(void);
    void (*add_cleanup)(struct gc_cleanup *cleanup);
    void (*remove_cleanup)(struct gc_cleanup *cleanup);
    void (*committed)(void); /* called after a commit, while signals are still held */
};

/* `hooks`, or for NULL, hooks that do nothing. */
const struct gc_hooks *gc_hooks_or_none(const struct gc_hooks *hooks);

#endif
