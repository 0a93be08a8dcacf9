/* Finding, starting and stopping the program of a plugin. */
#ifndef GC_AGE_PLUGIN_PROCESS_H
#define GC_AGE_PLUGIN_PROCESS_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "io/format/age/plugin/protocol.h"

/*
 * Searches the absolute entries of PATH for `program`, a name with no slash. GC_ERR_UNSUPPORTED if
 * it is not there.
 */
GC_CHECKED gc_status gc_plugin_find(char path[PATH_MAX], const char *program);

/* Must not be moved, and belongs in secret memory. Stopping a zeroed one is harmless. */
struct gc_plugin_process {
    struct gc_plugin_link link;

    /* The rest is private. */
    pid_t child;
    int input[2], output[2]; /* its standard input and output */
    bool has_pipes, was_slow;
    char buffers[2][BUFSIZ];
};

/* Runs link.program with one argument, and opens the streams of the link. */
GC_CHECKED gc_status gc_plugin_start(struct gc_plugin_process *process, const char *argument);
void gc_plugin_stop(struct gc_plugin_process *process);

#endif
