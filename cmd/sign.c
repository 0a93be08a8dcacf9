/* gpucrypt sign: signs files and directories with an SSH key. */
#include <stdlib.h>

#include "cmd/command.h"
#include "cmd/run/run.h"
#include "cmd/run/signing.h"
#include "io/sign/sign.h"
#include "pinned/secret.h"

struct sign {
    struct gc_run_options run;
    const char *key_file;
    struct gc_sign sign;
};

static const struct gc_option sign_flags[] = {
    {"i", "KEY", "Sign with this SSH private key, or for a public one, through ssh-agent",
     GC_FILE(struct sign, key_file)},
    {"overwrite", NULL, "Replace a directory's SHA256SUMS, or a .sig of another kind",
     GC_FLAG(struct sign, sign.overwrite)},
    {0},
};

/* clang-format off */
static const struct gc_option_group groups[] = {
    {"Signing", sign_flags, 0},
    {"Signing", gc_namespace_flags, offsetof(struct sign, sign.run)},
    GC_SYNC_GROUP(struct sign),
    GC_WALK_GROUP(struct sign),
    GC_PASSWORD_GROUP(struct sign),
    GC_PRIVATE_KEY_GROUP(struct sign),
    GC_ENGINE_GROUPS(struct sign),
    {0},
};
/* clang-format on */

static gc_status get_passphrase(void *context, const char **passphrase)
{
    static const struct gc_prompt prompt = {.text = "enter the key's passphrase:",
                                            .as_typed = true};

    return gc_run_password(context, &prompt, passphrase);
}

static gc_status load_key(struct sign *sign, struct gc_run *run)
{
    struct gc_signer *signer = &sign->sign.signer;
    const char *socket = getenv("SSH_AUTH_SOCK");
    char *text;

    signer->agent_socket = socket && *socket ? socket : NULL;
    signer->keys_on_gpu = sign->run.keys_on_gpu;
    gc_status status = gc_run_read_keys(&text, run, sign->key_file, "the signing key");
    if (status == GC_OK && (status = gc_signer_load(signer, text, get_passphrase, run)) != GC_OK)
        gc_explain("%s: %s", sign->key_file, gc_failure());
    gc_secret_free(text);
    return status;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct sign *sign = settings;
    struct gc_signing *signing = &sign->sign.run;
    struct gc_run run = {.options = &sign->run};

    if (!sign->key_file)
        return gc_fail(GC_ERR_ARGUMENT, "sign needs a key: give -i");
    signing->take_files = gc_sign_files;
    signing->take_directory = gc_sign_directory;
    gc_status status = gc_run_begin_signing(&run, signing, arguments);
    if (status == GC_OK)
        status = load_key(sign, &run);
    if (status == GC_OK)
        status = gc_run_signing(&run, signing, "signed");
    gc_signer_release(&sign->sign.signer);
    return gc_run_end(&run, status);
}

const struct gc_command gc_sign_command = {
    .name = "sign",
    .summary = "Sign files and directories, as ssh-keygen -Y sign does",
    .operands = "PATH...",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct sign),
    .run = execute,
};
