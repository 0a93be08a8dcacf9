#include "io/library/keyring.h"

#include <stdlib.h>
#include <string.h>

#include "io/file/input.h"
#include "io/file/memory.h"
#include "io/format/age/key_text.h"
#include "io/format/gcm/key_file.h"
#include "kernels/base/numbers.h"
#include "kernels/library/library.h"
#include "pinned/secret.h"

struct gpucrypt_keyring {
    struct gc_age_keyring *recipients, *identities;
    char *passphrase;           /* in secret memory, or NULL */
    struct gc_gcm_key *gcm_key; /* the same */
    void *gcm_context;
    size_t gcm_context_size;
    char *warnings;
    gpucrypt_prompter *prompter;
    void *prompter_context;
    struct gc_guarded_file *files;
    size_t file_count;
};

static gc_status get_passphrase(void *context, const char *file, const char **passphrase)
{
    *passphrase = ((gpucrypt_keyring *)context)->passphrase;
    if (!*passphrase)
        return gc_fail(GC_ERR_NO_KEY, "%s needs a passphrase, and none was given", file);
    return GC_OK;
}

static gc_status unlock_identity(void *context, const char *key_file, struct gc_age_key **key)
{
    const char *passphrase;
    gc_status status = get_passphrase(context, key_file, &passphrase);

    return status == GC_OK ? gc_age_key_from_passphrase(key, passphrase, strlen(passphrase))
                           : status;
}

static void keep_warning(void *context, const char *text)
{
    gpucrypt_keyring *keyring = context;
    char *longer;

    if (asprintf(&longer, "%sskipping %s\n", gpucrypt_keyring_warnings(keyring), text) < 0)
        return;
    free(keyring->warnings);
    keyring->warnings = longer;
}

const char *gpucrypt_keyring_warnings(const gpucrypt_keyring *keyring)
{
    return keyring && keyring->warnings ? keyring->warnings : "";
}

gpucrypt_status gpucrypt_keyring_create(gpucrypt_keyring **keyring)
{
    if (!keyring)
        return gc_public_status(gc_fail_null());
    gpucrypt_keyring *made = calloc(1, sizeof *made);
    struct gc_age_user user = {unlock_identity, keep_warning, made};

    gc_status status =
        made ? gc_age_keyring_create(&made->recipients, GC_AGE_RECIPIENT, user) : gc_fail_memory();
    if (status == GC_OK)
        status = gc_age_keyring_create(&made->identities, GC_AGE_IDENTITY, user);
    if (status != GC_OK)
        gpucrypt_keyring_destroy(made);
    *keyring = status == GC_OK ? made : NULL;
    return gc_public_status(status);
}

void gpucrypt_keyring_destroy(gpucrypt_keyring *keyring)
{
    if (!keyring)
        return;
    gc_age_keyring_destroy(keyring->recipients);
    gc_age_keyring_destroy(keyring->identities);
    gc_secret_free(keyring->passphrase);
    gc_secret_free(keyring->gcm_key);
    free(keyring->gcm_context);
    free(keyring->warnings);
    free(keyring->files);
    free(keyring);
}

static gpucrypt_status add_text(struct gc_age_keyring *ring, const char *text, const char *name)
{
    struct gc_memory_source memory;

    if (!ring || !text)
        return gc_public_status(gc_fail_null());
    struct gc_source *source = gc_memory_source_open(&memory, text, strlen(text), name);
    gc_status status = gc_age_keyring_read(ring, &source);
    gc_source_destroy(source);
    return gc_public_status(status);
}

static gc_status remember_file(gpucrypt_keyring *keyring, const struct stat *file)
{
    struct gc_guarded_file *files =
        reallocarray(keyring->files, keyring->file_count + 1, sizeof *files);

    if (!files)
        return gc_fail_memory();
    files[keyring->file_count++] = (struct gc_guarded_file){*file, "a key file"};
    keyring->files = files;
    return GC_OK;
}

const struct gc_guarded_file *gc_keyring_files(const gpucrypt_keyring *keyring, size_t *count)
{
    *count = keyring->file_count;
    return keyring->files;
}

/* Close the input either way. */
static gc_status open_key_file(struct gc_input *input, gpucrypt_keyring *keyring, const char *path)
{
    *input = (struct gc_input){0};
    if (!keyring || !path)
        return gc_fail_null();
    gc_status status =
        gc_age_holds_identity(path) ? GC_ERR_ARGUMENT : gc_input_open_plain_path(input, path);
    if (status != GC_OK && (gc_age_holds_identity(path) || gc_gcm_holds_key(path)))
        return gc_fail(GC_ERR_ARGUMENT, "a secret key was given in place of a file's name");
    return status == GC_OK ? remember_file(keyring, &input->stat) : status;
}

static gpucrypt_status add_file(gpucrypt_keyring *keyring, struct gc_age_keyring *ring,
                                const char *path)
{
    struct gc_input input;

    gc_status status = open_key_file(&input, keyring, path);
    if (status == GC_OK)
        status = gc_age_keyring_read(ring, &input.source);
    gc_input_close(&input);
    return gc_public_status(status);
}

gpucrypt_status gpucrypt_keyring_add_recipients(gpucrypt_keyring *keyring, const char *text)
{
    return add_text(keyring ? keyring->recipients : NULL, text, "the recipient");
}

gpucrypt_status gpucrypt_keyring_add_recipients_file(gpucrypt_keyring *keyring, const char *path)
{
    return add_file(keyring, keyring ? keyring->recipients : NULL, path);
}

gpucrypt_status gpucrypt_keyring_add_identities(gpucrypt_keyring *keyring, const char *text)
{
    return add_text(keyring ? keyring->identities : NULL, text, "the identity");
}

gpucrypt_status gpucrypt_keyring_add_identities_file(gpucrypt_keyring *keyring, const char *path)
{
    return add_file(keyring, keyring ? keyring->identities : NULL, path);
}

gpucrypt_status gpucrypt_keyring_add_recipients_of(gpucrypt_keyring *keyring,
                                                   gpucrypt_keyring *owner)
{
    gc_status status = keyring && owner ? GC_OK : gc_fail_null();

    for (size_t i = 0; status == GC_OK && owner != keyring && i < owner->file_count; i++)
        status = remember_file(keyring, &owner->files[i].stat);
    if (status == GC_OK)
        status = gc_age_keyring_add_recipients_of(keyring->recipients, owner->identities);
    return gc_public_status(status);
}

static bool relay_prompt(void *context, const struct gc_plugin_prompt *prompt,
                         char answer[GC_PLUGIN_ANSWER_SIZE])
{
    static const gpucrypt_prompt_kind kinds[] = {
        [GC_PLUGIN_SHOW] = GPUCRYPT_PROMPT_MESSAGE,
        [GC_PLUGIN_ASK_PUBLIC] = GPUCRYPT_PROMPT_PUBLIC,
        [GC_PLUGIN_ASK_SECRET] = GPUCRYPT_PROMPT_SECRET,
        [GC_PLUGIN_CONFIRM] = GPUCRYPT_PROMPT_CONFIRM,
    };
    const gpucrypt_keyring *keyring = context;
    gpucrypt_prompt relayed = {kinds[prompt->request], prompt->program, prompt->text, prompt->yes,
                               prompt->no};
    bool answered = keyring->prompter && keyring->prompter(keyring->prompter_context, &relayed,
                                                           answer, GC_PLUGIN_ANSWER_SIZE);

    return answered || prompt->request == GC_PLUGIN_SHOW;
}

gpucrypt_status gpucrypt_keyring_allow_plugins(gpucrypt_keyring *keyring,
                                               gpucrypt_prompter *prompter, void *context)
{
    struct gc_plugin_user user = {relay_prompt, keyring};

    if (!keyring)
        return gc_public_status(gc_fail_null());
    keyring->prompter = prompter;
    keyring->prompter_context = context;
    gc_age_keyring_allow_plugins(keyring->recipients, user);
    gc_age_keyring_allow_plugins(keyring->identities, user);
    return GPUCRYPT_OK;
}

gpucrypt_status gpucrypt_keyring_set_passphrase(gpucrypt_keyring *keyring, const char *passphrase)
{
    if (!keyring || !passphrase)
        return gc_public_status(gc_fail_null());
    if (*passphrase == '\0')
        return gc_public_status(gc_fail(GC_ERR_ARGUMENT, "the passphrase is empty"));

    size_t size = strlen(passphrase) + 1;
    char *copy = gc_secret_alloc(size);
    if (!copy)
        return gc_public_status(gc_fail_memory());
    gc_secret_free(keyring->passphrase);
    keyring->passphrase = memcpy(copy, passphrase, size);
    return GPUCRYPT_OK;
}

static void replace_gcm_key(gpucrypt_keyring *keyring, struct gc_gcm_key *key)
{
    gc_secret_free(keyring->gcm_key);
    keyring->gcm_key = key;
}

gpucrypt_status gpucrypt_keyring_set_gcm_key(gpucrypt_keyring *keyring, const void *key,
                                             size_t size)
{
    if (!keyring || !key)
        return gc_public_status(gc_fail_null());
    if (size != GC_GCM_KEY_SIZE && size != GC_GCM_SHORT_KEY_SIZE)
        return gc_public_status(
            gc_fail(GC_ERR_ARGUMENT, "a GCM key is 16 or 32 random bytes, never a password"));

    struct gc_gcm_key *copy = gc_secret_alloc(sizeof *copy);
    if (!copy)
        return gc_public_status(gc_fail_memory());
    memcpy(copy->bytes, key, copy->size = size);
    replace_gcm_key(keyring, copy);
    return GPUCRYPT_OK;
}

gpucrypt_status gpucrypt_keyring_set_gcm_key_file(gpucrypt_keyring *keyring, const char *path)
{
    struct gc_input input;
    struct gc_gcm_key *key;

    gc_status status = open_key_file(&input, keyring, path);
    if (status == GC_OK)
        status = gc_gcm_key_read(&key, &input.source,
                                 &(struct gc_age_params){.keyring = keyring->identities,
                                                         .get_passphrase = get_passphrase,
                                                         .context = keyring});
    if (status == GC_OK)
        replace_gcm_key(keyring, key);
    gc_input_close(&input);
    return gc_public_status(status);
}

gpucrypt_status gpucrypt_keyring_set_gcm_context(gpucrypt_keyring *keyring, const void *context,
                                                 size_t size)
{
    if (!keyring || !context)
        return gc_public_status(gc_fail_null());

    void *copy = malloc(gc_max(size, 1));
    if (!copy)
        return gc_public_status(gc_fail_memory());
    free(keyring->gcm_context);
    keyring->gcm_context = memcpy(copy, context, keyring->gcm_context_size = size);
    return GPUCRYPT_OK;
}

static gc_status choose_gcm(struct gc_keyed_format *keyed, const gpucrypt_keyring *keyring)
{
    if (!keyring->gcm_key)
        return gc_fail(GC_ERR_ARGUMENT, "a context needs a GCM key");
    if (gc_age_keyring_keys(keyring->recipients))
        return gc_fail(GC_ERR_ARGUMENT, "a GCM key does not go with recipients");
    *keyed = (struct gc_keyed_format){
        .format = &gc_gcm_format,
        .params = &keyed->gcm,
        .gcm = {keyring->gcm_key, keyring->gcm_context, keyring->gcm_context_size}};
    return GC_OK;
}

static gc_status choose_age(struct gc_keyed_format *keyed, gpucrypt_keyring *keyring,
                            enum gc_direction direction)
{
    *keyed = (struct gc_keyed_format){
        .format = &gc_age_format,
        .params = &keyed->age,
        .age = {keyring->identities, .get_passphrase = get_passphrase, .context = keyring}};
    if (direction == GC_DECRYPT)
        return GC_OK;

    bool has_recipients = gc_age_keyring_keys(keyring->recipients) != NULL;
    if (has_recipients == (keyring->passphrase != NULL))
        return gc_fail(GC_ERR_ARGUMENT, "sealing takes recipients or a passphrase, %s",
                       has_recipients ? "not both" : "and neither was given");
    keyed->age.keyring = has_recipients ? keyring->recipients : NULL;
    return GC_OK;
}

gc_status gc_keyed_format_choose(struct gc_keyed_format *keyed, const gpucrypt_engine *engine,
                                 gpucrypt_keyring *keyring, enum gc_direction direction)
{
    if (!engine || !keyring)
        return gc_fail_null();
    gc_status status = keyring->gcm_key || keyring->gcm_context
                           ? choose_gcm(keyed, keyring)
                           : choose_age(keyed, keyring, direction);
    return status == GC_OK ? gc_public_check_process(engine) : status;
}
