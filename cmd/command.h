/* The subcommands. A new one is a file that defines its struct, and a row in command.c. */
#ifndef GC_COMMAND_H
#define GC_COMMAND_H

#include <stdio.h>

#include "cmd/args/options.h"

struct gc_command {
    const char *name;
    const char *summary;  /* one line, with no full stop */
    const char *operands; /* as the usage line shows them, or NULL */
    size_t max_operands;
    const struct gc_option_group *groups; /* or NULL */
    size_t settings_size;
    bool saturates_gpu; /* wants all of CUDA's work queues, though they slow its start */

    /* Returns a failure without printing it. main() then flushes stdout and calls _exit(). */
    gc_status (*run)(void *settings, const struct gc_arguments *arguments);
};

extern const struct gc_command gc_enc_command;
extern const struct gc_command gc_seal_command;
extern const struct gc_command gc_open_command;
extern const struct gc_command gc_keygen_command;
extern const struct gc_command gc_inspect_command;
extern const struct gc_command gc_rand_command;
extern const struct gc_command gc_devices_command;
extern const struct gc_command gc_speed_command;
extern const struct gc_command gc_version_command;
extern const struct gc_command gc_help_command;

/* In the order that help shows them. Ends with NULL. */
extern const struct gc_command *const gc_commands[];

/* As in OpenSSL, a cipher's name, "base64" and "zlib" also stand for enc. */
GC_CHECKED gc_status gc_command_find(const struct gc_command **command, const char *word);

/* The usage line and the flags of one command; or, for NULL, the list of commands. */
void gc_command_describe(FILE *stream, const struct gc_command *command);

#endif
