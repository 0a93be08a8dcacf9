/* Parses a command line into the settings that a command's option tables describe. */
#ifndef GC_OPTIONS_H
#define GC_OPTIONS_H

#include "cmd/args/table.h"

/* What a command line holds besides the settings. Releasing a zeroed one is harmless. */
struct gc_arguments {
    char **environment;       /* as the process received it; main() sets it */
    const char *command;      /* as it was typed */
    struct gc_words operands; /* never to be repeated in a message, unless they name files */
    bool help;                /* -help ended the parsing */

    struct gc_words secrets, lists; /* private: allocations that the settings point into */
    size_t first_operand;           /* private: its position, for messages */
    const char *concealed;          /* private: a value or operand that may hold a secret */
    size_t concealed_position;
};

/*
 * Parses `argv`, which starts with the command's name and ends with NULL. It takes -flag, --flag,
 * -flag=value and a closing --. It warns of values that look like mistakes. No message repeats
 * what may be the value of a secret flag in any of `commands`.
 */
GC_CHECKED gc_status gc_options_parse(struct gc_arguments *arguments, void *settings,
                                      const struct gc_command *command,
                                      const struct gc_command *const *commands, char **argv);

/* Fails if there is an operand, without repeating it. The text ends with `advice`. */
GC_CHECKED gc_status gc_arguments_refuse_operands(const struct gc_arguments *arguments,
                                                  const char *advice);

/* For a command with Go's flags: fails unless there is one operand at most, and no damaged flag. */
GC_CHECKED gc_status gc_arguments_check_go_operands(const struct gc_arguments *arguments,
                                                    const struct gc_command *command);

/* Rewrites the text of a later failure that repeats a value like -kPASSWORD as a file name. */
void gc_arguments_conceal(const struct gc_arguments *arguments);

/* Wipes the secrets. Strings and lists in the settings are invalid afterwards. */
void gc_arguments_release(struct gc_arguments *arguments);

/* Reads `text` as the kind and limits of `option` say. `what` names it in a failure: "-iter". */
GC_CHECKED gc_status gc_options_number(uint64_t *number, const struct gc_option *option,
                                       const char *what, const char *text);

#endif
