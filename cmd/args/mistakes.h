/*
 * Explains command lines that were mistyped, or damaged by a shell or a word processor. No message
 * repeats an argument that may hold a secret; it gives the argument's position.
 */
#ifndef GC_MISTAKES_H
#define GC_MISTAKES_H

#include "cmd/args/table.h"

#define GC_NOT_SHOWN "not shown, as it may hold a secret"

/* One argument in its context. */
struct gc_argument {
    const char *text;
    size_t position; /* the command's name is 1 */
    const struct gc_command *command;
    const struct gc_command *const *commands; /* all of them, for the names of their secret flags */
};

/* Each sets the failure's text and returns GC_ERR_ARGUMENT. */
GC_CHECKED gc_status gc_fail_unknown_command(const struct gc_command *const *commands,
                                             const char *word);
GC_CHECKED gc_status gc_fail_unknown_flag(const struct gc_argument *argument);

/* Fails, and points to seal, if `name` is that of an authenticated cipher. */
GC_CHECKED gc_status gc_refuse_aead(const char *name);

/* Fails if an operand is a damaged flag and names no file. */
GC_CHECKED gc_status gc_check_operand(const struct gc_argument *argument);

/*
 * Returns why a flag's value is probably not what was meant, as a phrase to follow "the value of
 * -flag", or NULL. Any text is a valid password or file name, so this is grounds for a warning
 * only. A value that is not a `separate` argument, as in -k=-a, is not mistaken for a flag.
 */
const char *gc_doubt_value(const struct gc_argument *value, const struct gc_option *option,
                           bool separate);

/* Whether a value or an operand contains what may be a secret flag and its value: -kPASSWORD. */
bool gc_may_hold_secret(const struct gc_argument *argument);

#endif
