#include "cmd/command.h"

#include <string.h>

#include "cmd/args/nearest.h"

/* clang-format off */
const struct gc_command *const gc_commands[] = {
    &gc_enc_command,
    &gc_seal_command,
    &gc_open_command,
    &gc_keygen_command,
    &gc_inspect_command,
    &gc_rand_command,
    &gc_devices_command,
    &gc_speed_command,
    &gc_version_command,
    &gc_help_command,
    NULL,
};
/* clang-format on */

static gc_status fail_unknown(const char *word)
{
    struct gc_nearest nearest;

    if (*word == '-')
        return gc_fail(GC_ERR_ARGUMENT, "a command comes before the flags: gpucrypt enc ...");
    gc_nearest_begin(&nearest, word, strlen(word));
    for (size_t i = 0; gc_commands[i]; i++)
        gc_nearest_consider(&nearest, gc_commands[i]->name);
    gc_nearest_consider(&nearest, "base64");
    gc_nearest_consider_ciphers(&nearest);

    bool shown = gc_nearest_may_show(&nearest);
    return gc_fail(GC_ERR_ARGUMENT,
                   "unknown command%s%s; the nearest is %s, and `gpucrypt help` lists them",
                   shown ? " " : "", shown ? nearest.word : "", nearest.name);
}

gc_status gc_command_find(const struct gc_command **command, const char *word)
{
    const struct gc_cipher *cipher;

    *command = gc_command_named(gc_commands, word);
    if (*command)
        return GC_OK;

    *command = &gc_enc_command;
    if (strcmp(word, "base64") == 0 || strcmp(word, "zlib") == 0)
        return GC_OK;
    gc_status status = gc_cipher_find(&cipher, word);
    return status == GC_ERR_ARGUMENT ? fail_unknown(word) : status;
}
