#include "cmd/run/key_files.h"

#include <string.h>

#include "cmd/run/plugin_prompt.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "io/format/age/key_text.h"
#include "io/format/gcm/key_file.h"
#include "pinned/secret.h"

static gc_status ask(void *context, const char *key_file, struct gc_age_key **passphrase)
{
    const char **given = context;
    if (given && *given)
        return gc_age_key_from_passphrase(passphrase, *given, strlen(*given));

    char *typed;
    gc_note("%s is protected by a passphrase", key_file);
    gc_status status =
        gc_password_read(&typed, NULL, &(struct gc_prompt){.text = "enter its passphrase:"});
    if (status == GC_OK)
        status = gc_age_key_from_passphrase(passphrase, typed, strlen(typed));
    gc_secret_free(typed);
    return status;
}

static void warn(void *context, const char *text)
{
    (void)context;
    gc_warn("skipping %s", text);
}

gc_status gc_keyring_create_asking(struct gc_age_keyring **ring, enum gc_age_role role,
                                   gc_age_asker *asker, void *context)
{
    gc_status status =
        gc_age_keyring_create(ring, role, (struct gc_age_user){asker, warn, context});
    if (status == GC_OK)
        gc_age_keyring_allow_plugins(*ring, gc_terminal_plugin_user);
    return status;
}

gc_status gc_keyring_create(struct gc_age_keyring **ring, enum gc_age_role role, const char **given)
{
    return gc_keyring_create_asking(ring, role, ask, given);
}

gc_status gc_input_open_discreetly(struct gc_input *input, const char *path)
{
    gc_status status = gc_input_open(input, path);

    if (status != GC_OK && path && (gc_age_holds_identity(path) || gc_gcm_holds_key(path)))
        return gc_fail(status,
                       "cannot open the file; was a secret key given in place of its name?");
    return status;
}

gc_status gc_keyring_load(struct gc_age_keyring *ring, const char *path, struct stat *file)
{
    struct gc_input input = {0};

    gc_status status = gc_input_open_discreetly(&input, path);
    if (status == GC_OK)
        status = gc_age_keyring_read(ring, &input.source);
    *file = input.stat;
    gc_input_close(&input);
    return status;
}

/* What else the run reads from standard input, or NULL. */
static const char *use_of_stdin(const struct gc_run *run)
{
    const struct gc_run_options *options = run->options;

    if (options->exec)
        return NULL;
    if (!run->is_tree)
        return gc_is_stdin(run->in) ? "the data" : NULL;
    return options->tree.list && gc_is_stdin(options->tree.list) ? "the list of files" : NULL;
}

gc_status gc_run_check_stdin(const struct gc_run *run, const char *path, const char *role)
{
    const char *use = use_of_stdin(run);

    if (use && gc_is_stdin(path))
        return gc_fail(GC_ERR_ARGUMENT, "standard input cannot be both %s and %s", use, role);
    return GC_OK;
}

gc_status gc_keyring_load_guarded(struct gc_age_keyring *ring, struct gc_run *run,
                                  const struct gc_words *paths, enum gc_age_role kind)
{
    const char *role = kind == GC_AGE_IDENTITY ? "an identity file" : "a recipients file";
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < paths->count; i++) {
        const char *path = paths->words[i];
        status = gc_run_check_stdin(run, path, role);
        if (status == GC_OK)
            status = gc_keyring_load(ring, path, &(struct stat){0});
        if (status == GC_ERR_UNSUPPORTED && kind == GC_AGE_IDENTITY && paths->count > 1) {
            warn(NULL, gc_failure()); /* another identity may fit */
            status = GC_OK;
        }
        if (status == GC_OK)
            status = gc_run_guard(run, path, role);
    }
    return status;
}
