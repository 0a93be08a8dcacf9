/* The hidden command `gpucrypt __complete`, which the shell stubs in completions/ call. */
#ifndef GC_COMPLETE_H
#define GC_COMPLETE_H

#include "cmd/args/table.h"

/*
 * Reads a command line up to the cursor from standard input, each word ended by NUL; as arguments,
 * a password in it would show in /proc. Prints the candidates for the last word, one to a line and
 * each with an optional tab and description, for the shell to filter. The single line ":files" or
 * ":directories" leaves the work to the shell. `fallback` serves any unlisted command name.
 */
GC_CHECKED gc_status gc_complete(const struct gc_command *const *commands,
                                 const struct gc_command *fallback);

#endif
