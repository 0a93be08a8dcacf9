/* gpucrypt age: the command line of age 1.3, over the requests that seal and open make. */
#include <unistd.h>

#include "cmd/age/prompts.h"
#include "cmd/age/screen.h"
#include "cmd/command.h"
#include "cmd/run/recipients.h"
#include "cmd/run/run.h"
#include "cmd/ui/advice.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "pinned/secret.h"

struct age {
    struct gc_run_options run;
    struct gc_recipients recipients;
    struct gc_words identity_files, plugins;
    bool encrypt, decrypt, armor, use_passphrase, version;

    struct gc_age_keyring *identities;
    char *passphrase;
};

static const struct gc_option flags[] = {
    {"e", NULL, "Encrypt, which is the default", GC_FLAG(struct age, encrypt)},
    {"d", NULL, "Decrypt", GC_FLAG(struct age, decrypt)},
    {"o", "FILE", "Write FILE, if all goes well (default: standard output)",
     GC_FILE(struct age, run.out)},
    {"a", NULL, "Write ASCII armor", GC_FLAG(struct age, armor)},
    {"p", NULL, "Ask for a passphrase to encrypt with, or make one up",
     GC_FLAG(struct age, use_passphrase)},
    {"i", "FILE", "Decrypt with the identities in FILE, or with -e, encrypt to them",
     GC_FILES(struct age, identity_files)},
    {"j", "PLUGIN", "As -i, for a plugin that needs no identity file",
     GC_TEXTS(struct age, plugins)},
    {"version", NULL, "Print the version", GC_FLAG(struct age, version)},
    {0},
};

static const struct gc_option long_flags[] = {
    {"encrypt", NULL, "The same as -e", GC_FLAG(struct age, encrypt)},
    {"decrypt", NULL, "The same as -d", GC_FLAG(struct age, decrypt)},
    {"output", "FILE", "The same as -o", GC_FILE(struct age, run.out)},
    {"armor", NULL, "The same as -a", GC_FLAG(struct age, armor)},
    {"passphrase", NULL, "The same as -p", GC_FLAG(struct age, use_passphrase)},
    {"identity", "FILE", "The same as -i", GC_FILES(struct age, identity_files)},
    {"recipient", "RECIPIENT", "The same as -r", GC_TEXTS(struct age, recipients.keys)},
    {"recipients-file", "FILE", "The same as -R", GC_FILES(struct age, recipients.files)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Flags", flags, 0},
    {"Flags", gc_recipient_flags, offsetof(struct age, recipients)},
    {"Long forms, with one dash or two", long_flags, 0},
    {0},
};

static bool has_identities(const struct age *age)
{
    return age->identity_files.count + age->plugins.count > 0;
}

/* What is wrong with the combination of flags, or NULL. */
static const char *conflict(const struct age *age)
{
    bool has_recipients = gc_recipients_are_given(&age->recipients);

    if (age->decrypt && (age->armor || age->use_passphrase))
        return "-d takes no -a or -p: armor and passphrases are detected";
    if (age->decrypt && has_recipients)
        return "-d takes no -r or -R; name the file of the private key with -i";
    if (age->decrypt)
        return age->encrypt ? "-e does not go with -d" : NULL;
    if (has_identities(age) && !age->encrypt)
        return "-i and -j need -d to decrypt, or -e to encrypt to an identity";
    if (has_recipients || has_identities(age))
        return age->use_passphrase ? "-p does not go with -r, -R, -i or -j" : NULL;
    return age->use_passphrase
               ? NULL
               : "give -r, -R or -p to encrypt, or -d to decrypt; -h lists the flags";
}

/* As in age, an empty name is standard input or output, and any -o lets binary onto a terminal. */
static gc_status choose_files(struct gc_run *run, struct age *age, const struct gc_words *operands)
{
    const char *in = operands->count > 0 ? operands->words[0] : "";

    run->in = *in && !gc_is_standard_stream(in) ? in : NULL;
    if (age->run.out && !*age->run.out)
        age->run.out = NULL;
    if (!gc_is_standard_stream(age->run.out) || !isatty(STDOUT_FILENO))
        return GC_OK;
    if (!age->run.out && !age->decrypt && !age->armor)
        return gc_fail(GC_ERR_ARGUMENT, "binary output is not written to a terminal; use -a or -o");
    if (!age->run.out && age->decrypt)
        run->push_filter = gc_screen_push_for_text;
    else if (!run->in && isatty(STDIN_FILENO))
        run->push_filter = gc_screen_push;
    return GC_OK;
}

static gc_status load_identities(struct age *age, struct gc_run *run)
{
    gc_status status =
        gc_keyring_create_asking(&age->identities, GC_AGE_IDENTITY, gc_age_ask_to_unlock, NULL);

    for (size_t i = 0; status == GC_OK && i < age->plugins.count; i++)
        status = gc_age_keyring_add_plugin(age->identities, age->plugins.words[i]);
    if (status != GC_OK)
        return status;
    return gc_keyring_load_guarded(age->identities, run, &age->identity_files, GC_AGE_IDENTITY);
}

static gc_status load_recipients(struct gc_age_keyring **ring, struct age *age, struct gc_run *run)
{
    gc_status status = gc_recipients_load(ring, run, &age->recipients);

    if (status != GC_OK || !has_identities(age))
        return status;
    return gc_age_keyring_add_recipients_of(*ring, age->identities);
}

static gc_status get_passphrase(void *context, const char *file, const char **passphrase)
{
    struct age *age = context;

    if (has_identities(age))
        return gc_fail(GC_ERR_NO_KEY,
                       "%s is sealed with a passphrase; leave out -i to be asked for it", file);
    gc_status status =
        (age->decrypt ? gc_age_ask_passphrase : gc_age_ask_new_passphrase)(&age->passphrase);
    *passphrase = age->passphrase;
    return status;
}

static void advise(void *age, struct gc_conversion *conversion, const char *path, gc_status status)
{
    gc_advise_opening(conversion, path, status, has_identities(age));
}

static gc_status convert(struct age *age, const struct gc_words *operands)
{
    const struct gc_cipher *cipher;
    struct gc_age_keyring *recipients = NULL;
    struct gc_run run = {
        .options = &age->run, .advise = age->decrypt ? advise : NULL, .context = age};
    struct gc_age_params params = {.get_passphrase = get_passphrase, .context = age};
    struct gc_request request = {
        .format = &gc_age_format,
        .params = &params,
        .direction = age->decrypt ? GC_DECRYPT : GC_ENCRYPT,
        .filters = age->armor ? GC_FILTER_ARMOR : 0,
    };

    age->run.progress = GC_PROGRESS_ON_REQUEST;
    gc_status status = choose_files(&run, age, operands);
    if (status == GC_OK)
        status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status = gc_run_begin(&run, cipher, request.direction);
    if (status == GC_OK)
        status = load_identities(age, &run);
    if (status == GC_OK && !age->decrypt && !age->use_passphrase)
        status = load_recipients(&recipients, age, &run);
    params.keyring = age->decrypt ? age->identities : recipients;
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(recipients);
    gc_age_keyring_destroy(age->identities);
    gc_secret_free(age->passphrase);
    return gc_run_end(&run, status);
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct age *age = settings;

    if (age->version)
        return gc_print_short_version();
    gc_status status = gc_arguments_check_go_operands(arguments, &gc_age_command);
    if (status != GC_OK)
        return status;
    if (conflict(age))
        return gc_fail(GC_ERR_ARGUMENT, "%s", conflict(age));
    return convert(age, &arguments->operands);
}

const struct gc_command gc_age_command = {
    .name = "age",
    .summary = "Seal and open, with the flags of age",
    .operands = "[INPUT]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct age),
    .go_flags = true,
    .run = execute,
};
