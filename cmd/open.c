/* gpucrypt open: verifies and decrypts an age file. */
#include "cmd/command.h"
#include "cmd/run/key_files.h"
#include "cmd/run/run.h"
#include "cmd/ui/advice.h"
#include "cmd/ui/message.h"
#include "io/format/age/age.h"

struct open {
    struct gc_run_options run;
    struct gc_words identity_files;
    bool check;
};

static const struct gc_option open_flags[] = {
    {"i", "FILE", "Try the age identities or SSH private key in FILE",
     GC_FILES(struct open, identity_files)},
    {"check", NULL, "Verify FILE, or each PATH and all below it, and write nothing",
     GC_FLAG(struct open, check)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Opening", open_flags, 0},  GC_FILE_GROUPS(struct open),
    GC_SHORT_GROUP(struct open), GC_RANGE_GROUP(struct open),
    GC_TREE_GROUP(struct open),  GC_PASSWORD_GROUP(struct open),
    GC_RUN_GROUPS(struct open),  {0},
};

static const struct gc_prompt prompt = {.text = "enter passphrase:", .as_typed = true};

static gc_status get_passphrase(void *context, const char *file, const char **passphrase)
{
    struct gc_run *run = context;
    const struct open *open = run->context;

    /* A script that came with a key should not hang on a prompt. */
    if (open->identity_files.count > 0 && !gc_password_is_given(&open->run.password)) {
        gc_hint("leave out -i to be asked for it, or give -pass");
        return gc_fail(GC_ERR_NO_KEY, "%s is sealed with a passphrase, not to a key", file);
    }
    return gc_run_password(run, &prompt, passphrase);
}

static void advise(void *context, struct gc_conversion *conversion, const char *path,
                   gc_status status)
{
    const struct open *open = context;

    gc_advise_opening(conversion, path, status, open->identity_files.count > 0);
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct open *open = settings;
    const struct gc_run_options *options = &open->run;
    const struct gc_cipher *cipher;
    const char *given_password = NULL;
    struct gc_run run = {.options = options,
                         .takes_bare_input = true,
                         .discard = open->check,
                         .advise = advise,
                         .context = open};
    struct gc_age_params params = {.get_passphrase = get_passphrase, .context = &run};
    struct gc_request request = {
        .format = &gc_age_format, .params = &params, .direction = GC_DECRYPT};

    if (open->check &&
        (options->out || options->tree.directory || options->offset.given || options->length.given))
        return gc_fail(GC_ERR_ARGUMENT, "-check verifies the whole file and writes nothing, so it "
                                        "takes no -out, -outdir, -offset or -length");
    gc_status status = gc_run_take_paths(&run, arguments);
    if (status == GC_OK)
        status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status = gc_run_begin(&run, cipher, GC_DECRYPT);
    if (status == GC_OK && gc_password_is_given(&options->password))
        status = gc_run_password(&run, &prompt, &given_password);
    if (status == GC_OK)
        status = gc_keyring_create(&params.keyring, GC_AGE_IDENTITY, &given_password);
    if (status == GC_OK)
        status =
            gc_keyring_load_guarded(params.keyring, &run, &open->identity_files, GC_AGE_IDENTITY);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(params.keyring);
    return gc_run_end(&run, status);
}

const struct gc_command gc_open_command = {
    .name = "open",
    .summary = "Verify and decrypt an age file",
    .operands = "[FILE | -outdir DIR PATH... | -check PATH...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct open),
    .run = execute,
};
