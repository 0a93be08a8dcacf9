#include "cmd/command.h"

#include <string.h>

#include "cmd/args/mistakes.h"

/* clang-format off */
const struct gc_command *const gc_commands[] = {
    &gc_enc_command,
    &gc_seal_command,
    &gc_open_command,
    &gc_pack_command,
    &gc_unpack_command,
    &gc_rekey_command,
    &gc_sign_command,
    &gc_verify_command,
    &gc_keygen_command,
    &gc_inspect_command,
    &gc_age_command,
    &gc_age_keygen_command,
    &gc_rand_command,
    &gc_devices_command,
    &gc_speed_command,
    &gc_version_command,
    &gc_help_command,
    NULL,
};
/* clang-format on */

gc_status gc_command_find(const struct gc_command **command, const char *word)
{
    const struct gc_cipher *cipher;

    *command = gc_command_named(gc_commands, word);
    if (*command)
        return GC_OK;

    *command = &gc_enc_command;
    if (strcmp(word, "base64") == 0 || strcmp(word, "zlib") == 0)
        return GC_OK;
    gc_status status = gc_refuse_aead(word);
    if (status == GC_OK)
        status = gc_cipher_find(&cipher, word);
    return status == GC_ERR_ARGUMENT ? gc_fail_unknown_command(gc_commands, word) : status;
}
