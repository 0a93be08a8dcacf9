#include "cmd/run/identities.h"

#include "cmd/ui/advice.h"
#include "cmd/ui/message.h"

const struct gc_option gc_identity_flags[] = {
    {"i", "FILE", "Try the age identities or SSH private key in FILE",
     GC_FILES(struct gc_identities, files)},
    {0},
};

static const struct gc_prompt prompt = {.text = "enter passphrase:", .as_typed = true};

static gc_status get_passphrase(void *context, const char *file, const char **passphrase)
{
    const struct gc_identities *identities = context;

    /* A script that came with a key should not hang on a prompt. */
    if (identities->files.count > 0 && !identities->given_password) {
        gc_hint("leave out -i to be asked for it, or give -pass");
        return gc_fail(GC_ERR_NO_KEY, "%s is sealed with a passphrase, not to a key", file);
    }
    return gc_run_password(identities->run, &prompt, passphrase);
}

void gc_identities_advise(void *context, struct gc_conversion *conversion, const char *path,
                          gc_status status)
{
    const struct gc_identities *identities = context;

    gc_advise_opening(conversion, path, status, identities->files.count > 0);
}

gc_status gc_identities_load(struct gc_identities *identities, struct gc_run *run)
{
    struct gc_age_params *params = &identities->params;
    gc_status status = GC_OK;

    identities->run = run;
    *params = (struct gc_age_params){.get_passphrase = get_passphrase,
                                     .context = identities,
                                     .keys_on_gpu = run->options->keys_on_gpu};
    if (gc_password_is_given(&run->options->password))
        status = gc_run_password(run, &prompt, &identities->given_password);
    if (status == GC_OK)
        status = gc_keyring_create(&params->keyring, GC_AGE_IDENTITY, &identities->given_password);
    if (status != GC_OK)
        return status;
    return gc_keyring_load_guarded(params->keyring, run, &identities->files, GC_AGE_IDENTITY);
}
