/* Passwords, read exactly as `openssl enc` reads them, with a warning where that surprises. */
#ifndef GC_PASSWORD_H
#define GC_PASSWORD_H

#include <sys/stat.h>

#include "cmd/args/options.h"

struct gc_password_options {
    const char *source;  /* -pass */
    const char *literal; /* -k */
    const char *file;    /* -kfile */
};

/* Over a struct gc_password_options. */
extern const struct gc_option gc_password_flags[];

/* How to ask, if no flag gives the password. */
struct gc_prompt {
    const char *text; /* "enter passphrase:" */
    bool confirm;
    bool or_stdin; /* with no terminal, read standard input rather than fail */
    bool as_typed; /* from a file, drop a byte-order mark and CR, and cut nothing: not as OpenSSL */
};

bool gc_password_is_given(const struct gc_password_options *options);

/*
 * Gives a string for gc_secret_free(), or NULL on failure. It never reads past the end of the
 * password's line, so data may follow on the same descriptor. `options` may be NULL, to ask.
 */
GC_CHECKED gc_status gc_password_read(char **password, const struct gc_password_options *options,
                                      const struct gc_prompt *prompt);

/* Whether the password comes from a file or descriptor that exists, and if so, which. */
bool gc_password_stat(const struct gc_password_options *options, struct stat *file);

#endif
