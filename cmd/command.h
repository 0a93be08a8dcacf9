/* The subcommands. A new one is a file that defines its struct, and a row in command.c. */
#ifndef GC_COMMAND_H
#define GC_COMMAND_H

#include <stdio.h>

#include "cmd/args/options.h"

extern const struct gc_command gc_enc_command;
extern const struct gc_command gc_seal_command;
extern const struct gc_command gc_open_command;
extern const struct gc_command gc_pack_command;
extern const struct gc_command gc_unpack_command;
extern const struct gc_command gc_rekey_command;
extern const struct gc_command gc_sign_command;
extern const struct gc_command gc_verify_command;
extern const struct gc_command gc_keygen_command;
extern const struct gc_command gc_inspect_command;
extern const struct gc_command gc_age_command;
extern const struct gc_command gc_age_keygen_command;
extern const struct gc_command gc_rand_command;
extern const struct gc_command gc_devices_command;
extern const struct gc_command gc_speed_command;
extern const struct gc_command gc_version_command;
extern const struct gc_command gc_help_command;

/* In the order that help shows them. Ends with NULL. */
extern const struct gc_command *const gc_commands[];

/* As in OpenSSL, a cipher's name, "base64" and "zlib" also stand for enc. */
GC_CHECKED gc_status gc_command_find(const struct gc_command **command, const char *word);

/* The one line of age's --version. */
GC_CHECKED gc_status gc_print_short_version(void);

#endif
