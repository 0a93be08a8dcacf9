/* gpucrypt verify: checks the signatures of files and directories, and says who made them. */
#include "io/sign/verify.h"
#include "cmd/command.h"
#include "cmd/run/run.h"
#include "cmd/run/signing.h"
#include "cmd/ui/message.h"
#include "io/format/sshsig/sums.h"
#include "io/tree/name.h"
#include "pinned/secret.h"

struct verify {
    struct gc_run_options run;
    struct gc_words signer_files;
    struct gc_verify verify;
};

static const struct gc_option verify_flags[] = {
    {"R", "SIGNERS", "Trust the keys in this allowed_signers file or list of public keys",
     GC_FILES(struct verify, signer_files)},
    {0},
};

/* clang-format off */
static const struct gc_option_group groups[] = {
    {"Verifying", verify_flags, 0},
    {"Verifying", gc_namespace_flags, offsetof(struct verify, verify.run)},
    GC_WALK_GROUP(struct verify),
    GC_ENGINE_GROUPS(struct verify),
    {0},
};
/* clang-format on */

/* The middle is what ssh-keygen prints. */
static void print_verdict(const struct gc_verify *verify, const struct gc_verdict *verdict)
{
    char files[80] = "";

    if (verdict->listed > 0) {
        int length = snprintf(files, sizeof files, ", over %zu file%s", verdict->listed,
                              verdict->listed == 1 ? "" : "s");
        if (verdict->excluded > 0)
            snprintf(files + length, sizeof files - (size_t)length, " (%zu more excluded)",
                     verdict->excluded);
    }
    gc_print("%s: Good \"%s\" signature%s%s with %s%s", verdict->path, verify->run.namespace,
             *verdict->who ? " for " : "", verdict->who, verdict->key, files);
    if (verdict->listed == 0 && strcmp(gc_leaf_of(verdict->path), GC_SUMS_NAME) == 0)
        gc_warn("the files that %s lists were not checked; for that, name its directory",
                verdict->path);
}

static void warn(void *context, const char *text)
{
    (void)context;
    gc_warn("skipping %s", text);
}

static gc_status load_signers(struct verify *verify, struct gc_run *run)
{
    gc_status status = GC_OK;

    verify->verify.signers.warn = warn;
    for (size_t i = 0; status == GC_OK && i < verify->signer_files.count; i++) {
        const char *path = verify->signer_files.words[i];
        char *text;

        status = gc_run_read_keys(&text, run, path, "a file of signers");
        if (status == GC_OK)
            status = gc_signers_add(&verify->verify.signers, text, path);
        gc_secret_free(text);
    }
    return status;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct verify *verify = settings;
    struct gc_signing *signing = &verify->verify.run;
    struct gc_run run = {.options = &verify->run};

    if (verify->signer_files.count == 0)
        return gc_fail(GC_ERR_ARGUMENT, "verify needs to know whose signatures count: give -R");
    signing->take_files = gc_verify_files;
    signing->take_directory = gc_verify_directory;
    verify->verify.now = time(NULL);
    verify->verify.good = print_verdict;
    gc_status status = gc_run_begin_signing(&run, signing, arguments);
    if (status == GC_OK)
        status = load_signers(verify, &run);
    if (status == GC_OK)
        status = gc_run_signing(&run, signing, "verified");
    gc_signers_release(&verify->verify.signers);
    return gc_run_end(&run, status);
}

const struct gc_command gc_verify_command = {
    .name = "verify",
    .summary = "Check signed files and directories, and print who signed",
    .operands = "PATH...",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct verify),
    .run = execute,
};
