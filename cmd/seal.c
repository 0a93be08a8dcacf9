/* gpucrypt seal: authenticated encryption in the age format or in chunked AES-GCM. */
#include "cmd/command.h"
#include "cmd/run/compression.h"
#include "cmd/run/gcm_key.h"
#include "cmd/run/recipients.h"
#include "cmd/run/run.h"
#include "pinned/secret.h"

#define SUGGEST_KEY                                                                            \
    "a passphrase costs a slow scrypt for each file, and a key sealed under it does not: run " \
    "`gpucrypt keygen | gpucrypt seal -out key.age` once, then give -i key.age to seal and open"

struct seal {
    struct gc_run_options run;
    struct gc_recipients recipients;
    struct gc_gcm_options gcm;
    struct gc_compression_options compression;
    bool armor;
};

static const struct gc_option seal_flags[] = {
    {"a", NULL, "Write ASCII armor", GC_FLAG(struct seal, armor)},
    {0},
};

/* clang-format off */
static const struct gc_option_group groups[] = {
    {"Sealing", gc_recipient_flags, offsetof(struct seal, recipients)},
    {"Sealing", gc_own_key_flags, offsetof(struct seal, recipients)},
    {"Sealing", seal_flags, 0},
    GC_GCM_GROUP(struct seal),
    GC_COMPRESSION_GROUPS(struct seal),
    GC_FILE_GROUPS(struct seal),
    GC_SHORT_GROUP(struct seal),
    GC_EXEC_GROUP(struct seal),
    GC_TREE_GROUP(struct seal),
    GC_PASSWORD_GROUP(struct seal),
    GC_RUN_GROUPS(struct seal),
    {0},
};
/* clang-format on */

static gc_status check_keys(const struct seal *seal)
{
    const struct gc_recipients *recipients = &seal->recipients;

    if (!seal->gcm.key_file)
        return gc_recipients_check(recipients, &seal->run);
    if (recipients->keys.count + recipients->files.count > 0)
        return gc_fail(
            GC_ERR_ARGUMENT,
            "%s does not go with -gcm-key; seal the key file to those recipients instead",
            recipients->keys.count > 0 ? "-r" : "-R");
    return seal->armor
               ? gc_fail(GC_ERR_ARGUMENT, "-a does not go with -gcm-key, whose format has no armor")
               : GC_OK;
}

/* Here -i and the passphrase only open the key file. */
static gc_status use_gcm_key(struct gc_request *request, struct gc_run *run, struct seal *seal)
{
    struct gc_identities identities = {.files = seal->recipients.identity_files};

    gc_status status = gc_identities_load(&identities, run);
    if (status == GC_OK)
        status = gc_gcm_apply(request, run, &seal->gcm, &identities);
    gc_age_keyring_destroy(identities.params.keyring);
    return status;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct seal *seal = settings;
    bool is_gcm = seal->gcm.key_file != NULL;
    struct gc_run run = {
        .options = &seal->run,
        .takes_bare_input = true,
        .text_flags = seal->armor ? NULL
                      : is_gcm    ? "a pipe"
                                  : "-a",
        .tree_note = is_gcm || gc_recipients_are_given(&seal->recipients) ? NULL : SUGGEST_KEY,
    };
    struct gc_age_params params = {0};
    struct gc_request request = {
        .format = &gc_age_format,
        .params = &params,
        .direction = GC_ENCRYPT,
        .filters = seal->armor ? GC_FILTER_ARMOR : 0,
    };

    gc_status status = check_keys(seal);
    if (status == GC_OK)
        status = gc_compression_apply(&request, &seal->compression, &seal->run);
    if (status == GC_OK)
        status = gc_run_take_paths(&run, arguments);
    if (status == GC_OK)
        status = gc_gcm_begin_run(&run, &seal->gcm, GC_ENCRYPT);
    if (status == GC_OK)
        status = is_gcm ? use_gcm_key(&request, &run, seal)
                        : gc_recipients_load_or_ask(&params, &run, &seal->recipients);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(params.keyring);
    gc_secret_free(seal->gcm.key);
    return gc_run_end(&run, status);
}

const struct gc_command gc_seal_command = {
    .name = "seal",
    .summary = "Encrypt and authenticate, in the age format or with AES-GCM",
    .operands = "[FILE | -outdir DIR PATH...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct seal),
    .run = execute,
};
