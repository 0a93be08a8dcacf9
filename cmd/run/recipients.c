#include "cmd/run/recipients.h"

#include <unistd.h>

#include "cmd/ui/message.h"

const struct gc_option gc_recipient_flags[] = {
    {"r", "RECIPIENT", "Seal to an age1..., ssh-ed25519 or ssh-rsa key",
     GC_TEXTS(struct gc_recipients, keys)},
    {"R", "FILE", "Seal to each key in FILE", GC_FILES(struct gc_recipients, files)},
    {0},
};

const struct gc_option gc_own_key_flags[] = {
    {"i", "FILE", "Seal to each identity in FILE; a password then only unlocks it",
     GC_FILES(struct gc_recipients, identity_files)},
    {0},
};

bool gc_recipients_are_given(const struct gc_recipients *recipients)
{
    return recipients->keys.count + recipients->files.count + recipients->identity_files.count > 0;
}

static gc_status add_recipient(struct gc_age_keyring *ring, const struct gc_recipients *recipients,
                               size_t index)
{
    const char *text = recipients->keys.words[index];
    char name[40];

    snprintf(name, sizeof name, "-r number %zu", index + 1);
    gc_status status = gc_age_keyring_add(ring, text, recipients->keys.count > 1 ? name : "-r");
    if (status != GC_OK && access(text, F_OK) == 0)
        gc_hint("-r takes the key itself; for a file of keys, use -R");
    return status;
}

static gc_status add_own_keys(struct gc_age_keyring *ring, struct gc_run *run,
                              const struct gc_words *files)
{
    struct gc_age_keyring *identities;
    const char *given = NULL;

    gc_status status = gc_keyring_create(&identities, GC_AGE_IDENTITY, &given);
    if (status == GC_OK && gc_password_is_given(&run->options->password))
        status = gc_run_password(run, &(struct gc_prompt){.as_typed = true}, &given);
    if (status == GC_OK)
        status = gc_keyring_load_guarded(identities, run, files, GC_AGE_IDENTITY);
    if (status == GC_OK)
        status = gc_age_keyring_add_recipients_of(ring, identities);
    gc_age_keyring_destroy(identities);
    return status;
}

gc_status gc_recipients_load(struct gc_age_keyring **ring, struct gc_run *run,
                             const struct gc_recipients *recipients)
{
    gc_status status = gc_keyring_create(ring, GC_AGE_RECIPIENT, NULL);

    for (size_t i = 0; status == GC_OK && i < recipients->keys.count; i++)
        status = add_recipient(*ring, recipients, i);
    if (status == GC_OK)
        status = gc_keyring_load_guarded(*ring, run, &recipients->files, GC_AGE_RECIPIENT);
    if (status == GC_OK && recipients->identity_files.count > 0)
        status = add_own_keys(*ring, run, &recipients->identity_files);
    return status;
}

gc_status gc_recipients_check(const struct gc_recipients *recipients,
                              const struct gc_run_options *options)
{
    bool may_unlock = recipients->identity_files.count > 0;

    if (gc_recipients_are_given(recipients) && gc_password_is_given(&options->password) &&
        !may_unlock)
        return gc_fail(GC_ERR_ARGUMENT, "a file is sealed to recipients or a passphrase, not both");
    return GC_OK;
}

static gc_status get_passphrase(void *context, const char *file, const char **passphrase)
{
    static const struct gc_prompt prompt = {
        .text = "enter passphrase:", .as_typed = true, .confirm = true};
    struct gc_run *run = context;

    (void)file;
    gc_status status = gc_run_password(run, &prompt, passphrase);
    if (status != GC_OK && !gc_password_is_given(&run->options->password))
        gc_hint("to seal to a key instead, give -r or -R");
    if (status == GC_OK && **passphrase == '\0')
        return gc_fail(GC_ERR_ARGUMENT, "the passphrase is empty");
    return status;
}

gc_status gc_recipients_load_or_ask(struct gc_age_params *params, struct gc_run *run,
                                    const struct gc_recipients *recipients)
{
    *params = (struct gc_age_params){.get_passphrase = get_passphrase, .context = run};
    return gc_recipients_are_given(recipients)
               ? gc_recipients_load(&params->keyring, run, recipients)
               : get_passphrase(run, NULL, &(const char *){NULL});
}
