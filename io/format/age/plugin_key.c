#include "io/format/age/plugin_key.h"

#include <ctype.h>
#include <string.h>

#include "io/file/text.h"
#include "io/format/age/mlkem.h"
#include "io/format/age/plugin/process.h"
#include "pinned/secret.h"

#define PROGRAM_PREFIX "age-plugin-"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+._-"

enum { MAX_NAME_LENGTH = 64 };

struct gc_age_plugin {
    struct gc_age_plugin_host *host;
    enum gc_age_role role;
    bool stands_in;
    char program[sizeof PROGRAM_PREFIX + MAX_NAME_LENGTH];
    char text[];
};

static const struct gc_age_scheme scheme = {.type = "plugin"};

/* The name becomes part of a path, so a slash in it would run some other program. */
static gc_status check_name(const char *name, size_t length)
{
    if (length == 0 || length > MAX_NAME_LENGTH || strspn(name, NAME_CHARACTERS) < length)
        return gc_fail(GC_ERR_FORMAT, "a plugin's name must be 1 to %d letters, digits and + . _ -",
                       MAX_NAME_LENGTH);
    return GC_OK;
}

static gc_status name_program(struct gc_age_plugin *plugin)
{
    bool is_identity = plugin->role == GC_AGE_IDENTITY;
    const char *prefix = is_identity ? GC_AGE_PLUGIN_IDENTITY_PREFIX : GC_AGE_RECIPIENT_PREFIX "1";
    const char *name = plugin->text + strlen(prefix), *separator = strrchr(plugin->text, '1');

    if (!gc_starts_with(plugin->text, prefix) || !separator || separator <= name ||
        (is_identity && separator[-1] != '-'))
        return gc_fail(GC_ERR_FORMAT, "a plugin's key must start with %s, in %s case",
                       is_identity ? "AGE-PLUGIN-NAME-1" : "age1NAME1",
                       is_identity ? "upper" : "lower");
    size_t length = (size_t)(separator - name) - is_identity;
    char *out = stpcpy(plugin->program, PROGRAM_PREFIX);
    gc_status status = check_name(name, length);
    for (size_t i = 0; status == GC_OK && i < length; i++)
        out[i] = name[i] >= 'A' && name[i] <= 'Z' ? (char)(name[i] - 'A' + 'a') : name[i];
    return status;
}

gc_status gc_age_key_from_plugin(struct gc_age_key **key, const char *text, enum gc_age_role role)
{
    size_t size = strlen(text) + 1;

    gc_status status = gc_age_key_create(key, &scheme, 0);
    if (status != GC_OK)
        return status;
    struct gc_age_plugin *plugin = (*key)->plugin = gc_secret_alloc(sizeof *plugin + size);
    if (!plugin || (role == GC_AGE_RECIPIENT && !((*key)->recipient = strdup(text))))
        return gc_fail_memory();
    plugin->role = role;
    memcpy(plugin->text, text, size);
    status = name_program(plugin);
    return status == GC_OK ? gc_bech32_check(text) : status;
}

gc_status gc_age_key_from_plugin_name(struct gc_age_key **key, const char *name)
{
    char prefix[sizeof GC_AGE_PLUGIN_IDENTITY_PREFIX + MAX_NAME_LENGTH + 1];
    char text[GC_BECH32_TEXT_SIZE(prefix, 0)];

    *key = NULL;
    gc_status status = check_name(name, strlen(name));
    if (status != GC_OK)
        return status;
    snprintf(prefix, sizeof prefix, GC_AGE_PLUGIN_IDENTITY_PREFIX "%s-", name);
    for (char *c = prefix; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    gc_bech32_encode(text, prefix, NULL, 0);
    return gc_age_key_from_plugin(key, text, GC_AGE_IDENTITY);
}

gc_status gc_age_key_from_stand_in(struct gc_age_key **key, const char *text, enum gc_age_role role)
{
    gc_status status = gc_age_key_from_plugin(key, text, role);
    if (status == GC_OK)
        (*key)->plugin->stands_in = true;
    return status;
}

gc_status gc_age_plugin_key_copy(struct gc_age_key **copy, const struct gc_age_key *key)
{
    return gc_age_key_from_plugin(copy, key->plugin->text, key->plugin->role);
}

const char *gc_age_plugin_key_program(const struct gc_age_key *key)
{
    return key->plugin->program;
}

gc_status gc_age_plugin_key_attach(struct gc_age_key *key, struct gc_age_plugin_host *host)
{
    struct gc_age_plugin *plugin = key->plugin;
    char path[PATH_MAX];

    plugin->host = host;
    if (plugin->stands_in && (!host->user.prompt || gc_plugin_find(path, plugin->program) != GC_OK))
        return gc_fail(GC_ERR_UNSUPPORTED, GC_MLKEM_NEED ", or %s%s", plugin->program,
                       host->user.prompt ? " in PATH" : ", which may not be run here");
    if (!host->user.prompt)
        return gc_fail(GC_ERR_UNSUPPORTED, "it is a key of %s, and no plugin may be run here",
                       plugin->program);
    return GC_OK;
}

/* Takes the host's lock, which end() releases whatever the result. */
static gc_status begin(struct gc_plugin_process **process, const struct gc_age_plugin *plugin,
                       const char *argument)
{
    pthread_mutex_lock(&plugin->host->lock);
    *process = gc_secret_alloc(sizeof **process);
    if (!*process)
        return gc_fail_memory();
    (*process)->link.program = plugin->program;
    (*process)->link.user = plugin->host->user;
    return gc_plugin_start(*process, argument);
}

static void end(struct gc_plugin_process *process, const struct gc_age_plugin *plugin)
{
    if (process)
        gc_plugin_stop(process);
    gc_secret_free(process);
    pthread_mutex_unlock(&plugin->host->lock);
}

gc_status gc_age_plugin_key_wrap(FILE *text, char labels[GC_AGE_LABELS_SIZE],
                                 const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                 const struct gc_age_key *key)
{
    const struct gc_age_plugin *plugin = key->plugin;
    struct gc_plugin_process *process;

    gc_status status = begin(&process, plugin, "--age-plugin=recipient-v1");
    if (status == GC_OK)
        status = gc_plugin_wrap(&process->link, text, labels, file_key, plugin->text,
                                plugin->role == GC_AGE_IDENTITY);
    end(process, plugin);
    return status;
}

gc_status gc_age_plugin_key_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                   const struct gc_age_header *header, const struct gc_age_key *key)
{
    struct gc_plugin_process *process;

    gc_status status = begin(&process, key->plugin, "--age-plugin=identity-v1");
    if (status == GC_OK)
        status = gc_plugin_unwrap(&process->link, file_key, header, key->plugin->text);
    end(process, key->plugin);
    return status;
}
