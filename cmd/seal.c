/* gpucrypt seal: authenticated encryption in the age format. */
#include "cmd/command.h"
#include "cmd/run/compression.h"
#include "cmd/run/recipients.h"
#include "cmd/run/run.h"

#define SUGGEST_KEY                                                                            \
    "a passphrase costs a slow scrypt for each file, and a key sealed under it does not: run " \
    "`gpucrypt keygen | gpucrypt seal -out key.age` once, then give -i key.age to seal and open"

struct seal {
    struct gc_run_options run;
    struct gc_recipients recipients;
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

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct seal *seal = settings;
    const struct gc_cipher *cipher;
    struct gc_run run = {
        .options = &seal->run,
        .takes_bare_input = true,
        .text_flags = seal->armor ? NULL : "-a",
        .tree_note = gc_recipients_are_given(&seal->recipients) ? NULL : SUGGEST_KEY,
    };
    struct gc_age_params params = {0};
    struct gc_request request = {
        .format = &gc_age_format,
        .params = &params,
        .direction = GC_ENCRYPT,
        .filters = seal->armor ? GC_FILTER_ARMOR : 0,
    };

    gc_status status = gc_recipients_check(&seal->recipients, &seal->run);
    if (status == GC_OK)
        status = gc_compression_apply(&request, &seal->compression, &seal->run);
    if (status == GC_OK)
        status = gc_run_take_paths(&run, arguments);
    if (status == GC_OK)
        status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status = gc_run_begin(&run, cipher, GC_ENCRYPT);
    if (status == GC_OK)
        status = gc_recipients_load_or_ask(&params, &run, &seal->recipients);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(params.keyring);
    return gc_run_end(&run, status);
}

const struct gc_command gc_seal_command = {
    .name = "seal",
    .summary = "Encrypt and authenticate, in the age format",
    .operands = "[FILE | -outdir DIR PATH...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct seal),
    .run = execute,
};
