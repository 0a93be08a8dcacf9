/*
 * The driver of every command that takes an input through a key to an output. The command supplies
 * a method; the session owns the engine, the files, the password and the order of things.
 */
#ifndef GC_SESSION_H
#define GC_SESSION_H

#include "cmd/run/flags.h"

/* One input on its way to one output. Must not be moved. Releasing a zeroed one is harmless. */
struct gc_file {
    struct gc_input input;
    struct gc_output output;
    struct gc_transfer transfer; /* filled in once there is a key */

    /* prepare() sets these, and the session frees them. */
    struct gc_key *key; /* left NULL, the file is done and no output is opened */
    uint8_t *header;    /* from malloc(), or NULL: it is written before the data */
    size_t header_size;
    void *notes; /* from malloc(), or NULL: whatever advise() will want to know */
};

struct gc_session;

/* All but prepare() may be NULL. Those that take a file may run for many files at once. */
struct gc_method {
    /* In place of opening -in. */
    gc_status (*open_input)(struct gc_session *session, struct gc_input *input);

    /* Once, before any input is read: the place to read passwords and key files. */
    gc_status (*begin)(struct gc_session *session);

    /* Stacks the input's filters, reads or makes the header, and creates the key. */
    gc_status (*prepare)(struct gc_session *session, struct gc_file *file);

    /* Stacks the output's filters, before the header is written. */
    gc_status (*encode)(struct gc_session *session, struct gc_file *file);

    /* When all has been written, just before the commit. */
    gc_status (*finish)(struct gc_session *session, struct gc_file *file);

    /* Calls gc_hint() for a failure of prepare() or a later step. It may spoil gc_failure(). */
    void (*advise)(struct gc_session *session, struct gc_file *file, gc_status status);
};

struct gc_session {
    /* The command sets these, and zeroes the rest. */
    const struct gc_session_options *options;
    const struct gc_method *method;
    void *context; /* the method's own */
    const struct gc_cipher *cipher;
    enum gc_direction direction;
    bool pad;
    bool discard;           /* open no output, and drop the data */
    const char *text_flags; /* if set, the output is not for a terminal, and these help: "-a" */
    const char *suffix;     /* the default for encrypted files, when a run names them itself */
    const char *batch_note; /* if set, said once by a run that encrypts many files */
    struct gc_words paths;  /* gc_session_take_paths() sets these */

    struct gc_engine *engine;
    struct gc_progress progress;
    struct gc_guarded_file *guarded;
    size_t guarded_count;

    /* cmd/session's own */
    struct gc_range range;
    pthread_mutex_t lock;
    char *password;
    struct gc_outcome password_outcome;
};

/* For a command with GC_BATCH_GROUP: checks those flags against the others and the operands. */
GC_CHECKED gc_status gc_session_take_paths(struct gc_session *session,
                                           const struct gc_arguments *arguments);

/* Does the whole run and releases all that it took. The process must leave by _exit() next. */
GC_CHECKED gc_status gc_session_run(struct gc_session *session);

/*
 * An output that is opened later must not be this file ("-" is standard input), which has a `role`
 * such as "an identity file". The input and the password's file are guarded already.
 */
GC_CHECKED gc_status gc_session_guard(struct gc_session *session, const char *path,
                                      const char *role);

/* As gc_session_guard(), for a file that has been found already. */
GC_CHECKED gc_status gc_session_guard_inode(struct gc_session *session, const struct stat *file,
                                            const char *role);

/*
 * The password, from the flags or else by asking. Thread-safe: only the first call reads it, and
 * the others get the same result. One that a flag gives may stand ahead of the data on standard
 * input, so it must be fetched in begin().
 */
GC_CHECKED gc_status gc_session_password(struct gc_session *session, const struct gc_prompt *prompt,
                                         const char **password);

/* The input's path, for a command in a hint; NULL for standard input. */
const char *gc_file_path(const struct gc_session *session, const struct gc_file *file);

#endif
