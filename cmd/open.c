/* gpucrypt open: verifies and decrypts a sealed file. */
#include "cmd/command.h"
#include "cmd/run/compression.h"
#include "cmd/run/gcm_key.h"
#include "cmd/run/identities.h"
#include "cmd/run/run.h"
#include "pinned/secret.h"

struct open {
    struct gc_run_options run;
    struct gc_identities identities;
    struct gc_gcm_options gcm;
    struct gc_compression_options compression;
    bool check;
};

static const struct gc_option open_flags[] = {
    {"check", NULL, "Verify FILE, or each PATH and all below it, and write nothing",
     GC_FLAG(struct open, check)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Opening", gc_identity_flags, offsetof(struct open, identities)},
    {"Opening", open_flags, 0},
    GC_GCM_GROUP(struct open),
    GC_COMPRESSION_GROUPS(struct open),
    GC_FILE_GROUPS(struct open),
    GC_SHORT_GROUP(struct open),
    GC_RANGE_GROUP(struct open),
    GC_TREE_GROUP(struct open),
    GC_PASSWORD_GROUP(struct open),
    GC_PRIVATE_KEY_GROUP(struct open),
    GC_RUN_GROUPS(struct open),
    {0},
};

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct open *open = settings;
    const struct gc_run_options *options = &open->run;
    struct gc_run run = {.options = options,
                         .takes_bare_input = true,
                         .discard = open->check,
                         .advise = gc_identities_advise,
                         .context = &open->identities};
    struct gc_request request = {
        .format = &gc_age_format, .params = &open->identities.params, .direction = GC_DECRYPT};

    if (open->check &&
        (options->out || options->tree.directory || options->offset.given || options->length.given))
        return gc_fail(GC_ERR_ARGUMENT, "-check verifies the whole file and writes nothing, so it "
                                        "takes no -out, -outdir, -offset or -length");
    open->compression.settings.audits = open->check;
    gc_status status = gc_compression_apply(&request, &open->compression, options);
    if (status == GC_OK)
        status = gc_run_take_paths(&run, arguments);
    if (status == GC_OK)
        status = gc_gcm_begin_run(&run, &open->gcm, GC_DECRYPT);
    if (status == GC_OK)
        status = gc_identities_load(&open->identities, &run);
    if (status == GC_OK && open->gcm.key_file)
        status = gc_gcm_apply(&request, &run, &open->gcm, &open->identities);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(open->identities.params.keyring);
    gc_secret_free(open->gcm.key);
    return gc_run_end(&run, status);
}

const struct gc_command gc_open_command = {
    .name = "open",
    .summary = "Verify and decrypt an age or AES-GCM file",
    .operands = "[FILE | -outdir DIR PATH... | -check PATH...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct open),
    .run = execute,
};
