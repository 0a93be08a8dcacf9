/* gpucrypt rekey: seals age files again, in place, for other recipients. */
#include "cmd/command.h"
#include "cmd/run/identities.h"
#include "cmd/run/recipients.h"
#include "cmd/run/run.h"
#include "cmd/ui/message.h"
#include "io/convert/stale.h"
#include "io/file/text.h"
#include "pinned/secret.h"

struct rekey {
    struct gc_run_options run;
    struct gc_identities identities;
    struct gc_recipients recipients;
    struct gc_password_options new_source;

    char *new_passphrase;
    struct gc_stale stale;
};

static const struct gc_option new_key_flags[] = {
    {"newpass", "SOURCE", "Seal with this passphrase, given as for -pass (default: ask)",
     GC_SECRET(struct rekey, new_source.source)},
    {0},
};

static const struct gc_option suffix_flags[] = {
    {"suffix", "TEXT", "In a directory, take the names that end in this (default: .age)",
     GC_TEXT(struct rekey, run.tree.suffix)},
    {0},
};

/* clang-format off */
static const struct gc_option_group groups[] = {
    {"Old keys", gc_identity_flags, offsetof(struct rekey, identities)},
    {"Old keys", gc_password_flags, offsetof(struct rekey, run.password)},
    {"New keys", gc_recipient_flags, offsetof(struct rekey, recipients)},
    {"New keys", new_key_flags, 0},
    GC_SYNC_GROUP(struct rekey),
    {"Many files", suffix_flags, 0},
    GC_WALK_GROUP(struct rekey),
    GC_PRIVATE_KEY_GROUP(struct rekey),
    GC_RUN_GROUPS(struct rekey),
    {0},
};
/* clang-format on */

/* OpenSSL's -passin and -passout take successive lines of one file. Here both would be its first.
 */
static bool rereads_old_passphrase(const struct rekey *rekey, const struct stat *new_file)
{
    struct stat old_file;

    return gc_starts_with(rekey->new_source.source, "file:") && S_ISREG(new_file->st_mode) &&
           gc_password_stat(&rekey->run.password, &old_file) &&
           gc_id_equals(gc_id_of_file(&old_file), gc_id_of_file(new_file));
}

static gc_status read_new_passphrase(struct rekey *rekey, struct gc_run *run)
{
    static const struct gc_prompt prompt = {
        .text = "enter new passphrase:", .as_typed = true, .confirm = true};
    struct stat file;
    gc_status status = GC_OK;

    if (gc_password_stat(&rekey->new_source, &file)) {
        if (rereads_old_passphrase(rekey, &file))
            return gc_fail(GC_ERR_ARGUMENT,
                           "-pass and -newpass name one file, so the passphrase would not change; "
                           "for its first two lines, give -pass stdin -newpass stdin");
        status = gc_run_guard_inode(run, &file, "the file of -newpass");
    }
    if (status == GC_OK)
        status = gc_password_read(&rekey->new_passphrase, &rekey->new_source, &prompt);
    if (status != GC_OK && !rekey->new_source.source)
        gc_hint("name the new recipients with -r or -R, or give -newpass");
    if (status != GC_OK)
        return gc_fail(status, "the new passphrase: %s", gc_failure());
    return *rekey->new_passphrase ? GC_OK : gc_fail(GC_ERR_ARGUMENT, "the new passphrase is empty");
}

static gc_status get_new_passphrase(void *context, const char *file, const char **passphrase)
{
    (void)file;
    *passphrase = ((const struct rekey *)context)->new_passphrase;
    return GC_OK;
}

static void advise(void *context, struct gc_conversion *conversion, const char *path,
                   gc_status status)
{
    struct rekey *rekey = context;

    gc_identities_advise(&rekey->identities, conversion, path, status);
    if (status == GC_ERR_NO_KEY && rekey->identities.files.count > 0)
        gc_hint("if an earlier run has done this file, give the new identity too, with another -i");
}

static void warn_of_signature(const char *signature)
{
    gc_warn("%s must be made again, with gpucrypt sign", signature);
}

static void search_signatures(struct gc_run *run, const char *path)
{
    gc_stale_search(&((struct rekey *)run->context)->stale, path);
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct rekey *rekey = settings;
    bool has_recipients = gc_recipients_are_given(&rekey->recipients);
    const struct gc_cipher *cipher;
    struct gc_run run = {.options = &rekey->run,
                         .paths_only = true,
                         .advise = advise,
                         .replaced = search_signatures,
                         .context = rekey};
    struct gc_age_params next = {.get_passphrase = get_new_passphrase, .context = rekey};
    struct gc_request request = {.format = &gc_age_format,
                                 .params = &rekey->identities.params,
                                 .next_params = &next,
                                 .direction = GC_DECRYPT};

    if (has_recipients && rekey->new_source.source)
        return gc_fail(GC_ERR_ARGUMENT, "-newpass does not go with -r or -R");
    rekey->stale = (struct gc_stale){.found = warn_of_signature, .lock = PTHREAD_MUTEX_INITIALIZER};
    gc_status status = gc_run_take_paths(&run, arguments);
    if (status == GC_OK)
        status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status = gc_run_begin(&run, cipher, GC_DECRYPT);
    if (status == GC_OK)
        status = gc_engine_admit(run.engine, cipher, GC_ENCRYPT);
    if (status == GC_OK)
        status = gc_identities_load(&rekey->identities, &run);
    if (status == GC_OK)
        status = has_recipients ? gc_recipients_load(&next.keyring, &run, &rekey->recipients)
                                : read_new_passphrase(rekey, &run);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(rekey->identities.params.keyring);
    gc_age_keyring_destroy(next.keyring);
    gc_secret_free(rekey->new_passphrase);
    gc_stale_release(&rekey->stale);
    return gc_run_end(&run, status);
}

const struct gc_command gc_rekey_command = {
    .name = "rekey",
    .summary = "Seal age files again, in place, for new recipients",
    .operands = "PATH...",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct rekey),
    .run = execute,
};
