/* The text of `gpucrypt help` and of every -help. */
#ifndef GC_USAGE_H
#define GC_USAGE_H

#include <stdio.h>

#include "cmd/args/table.h"

/* `commands` ends with NULL. */
void gc_usage_commands(FILE *stream, const struct gc_command *const *commands);

void gc_usage_flags(FILE *stream, const struct gc_command *command);

#endif
