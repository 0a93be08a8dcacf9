/* gpucrypt keygen and age-keygen: make a key, or print the recipients of identities. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/run/key_files.h"
#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "io/format/gcm/key_file.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

struct keygen {
    struct gc_run_options run; /* for its files and password */
    bool derive, post_quantum, gcm;
    bool as_age, version; /* for age-keygen */
};

static const struct gc_option keygen_flags[] = {
    {"y", NULL, "Print the recipient of each identity in FILE, or in standard input",
     GC_FLAG(struct keygen, derive)},
    {"pq", NULL, "Make a post-quantum identity: ML-KEM-768 with X25519",
     GC_FLAG(struct keygen, post_quantum)},
    {0},
};

static const struct gc_option gcm_flags[] = {
    {"gcm", NULL, "Make a 256-bit key for -gcm-key, as one line of hex",
     GC_FLAG(struct keygen, gcm)},
    {0},
};

static const struct gc_option age_flags[] = {
    {"o", "FILE", "Write FILE, which must be new (default: standard output)",
     GC_FILE(struct keygen, run.out)},
    {"output", "FILE", "The same as -o", GC_FILE(struct keygen, run.out)},
    {"version", NULL, "Print the version", GC_FLAG(struct keygen, version)},
    {0},
};

static const struct gc_option_group age_groups[] = {
    {"Flags", keygen_flags, 0}, {"Flags", age_flags, 0}, {0}};

static const struct gc_option_group groups[] = {
    {"Keys", keygen_flags, 0},
    {"Keys", gcm_flags, 0},
    GC_FILE_GROUPS(struct keygen),
    GC_PASSWORD_GROUP(struct keygen),
    {0},
};

static gc_status write_text(struct gc_output *output, const char *text)
{
    return output->sink->write(output->sink, (const uint8_t *)text, strlen(text));
}

static gc_status write_identity(struct gc_output *output, const char *recipient,
                                const char *identity)
{
    char date[32] = "";
    const char *const parts[] = {"# created: ", date, "\n# public key: ", recipient, "\n",
                                 identity,      "\n"};
    gc_status status = GC_OK;
    struct tm now;

    if (gmtime_r(&(time_t){time(NULL)}, &now))
        strftime(date, sizeof date, "%FT%TZ", &now);
    for (size_t i = 0; i < GC_COUNT(parts) && status == GC_OK; i++)
        status = write_text(output, parts[i]);
    return status;
}

/* We have asked for mode 0600 if the file is ours, but FAT and exFAT store no mode. */
static void warn_of_readers(const struct gc_output *output, const char *flag)
{
    if (output->staging)
        gc_warn("anyone can read %s, because its file system has no permissions; keep the key "
                "on another disk, or seal it with a passphrase",
                output->name);
    else
        gc_warn("anyone can read the file that %s is redirected to; %s FILE makes a private one",
                output->name, flag);
}

/* keygen uses standard output, for a script to capture, unless the identity has gone there. */
static gc_status announce(const struct gc_output *output, const char *recipient, bool as_age)
{
    struct stat ours, standard;

    if (fstat(output->fd, &ours) != 0 || fstat(STDOUT_FILENO, &standard) != 0)
        return gc_fail_errno("cannot examine %s", output->name);
    if (recipient && !as_age && !gc_is_same_inode(&ours, &standard))
        puts(recipient);
    else if (recipient && !isatty(output->fd))
        gc_note("%s key: %s", as_age ? "Public" : "public", recipient);
    if (S_ISREG(ours.st_mode) && ours.st_mode & S_IROTH)
        warn_of_readers(output, as_age ? "-o" : "-out");
    return gc_flush_stdout();
}

static gc_status generate(const struct keygen *keygen)
{
    const struct gc_run_options *options = &keygen->run;

    /* A key that a power cut loses takes with it all that was sealed to it meanwhile. */
    struct gc_output_options how = {
        .hooks = &gc_last_output_hooks,
        .sync = options->sync == GC_SYNC_NEVER ? GC_SYNC_NEVER : GC_SYNC_ALWAYS,
        .secret = true,
    };
    struct gc_output output = {0};
    struct gc_age_key *key = NULL;
    char identity[GC_AGE_IDENTITY_TEXT_SIZE];
    gc_status status = GC_OK;

    if (!keygen->gcm)
        status = (keygen->post_quantum ? gc_age_key_generate_hybrid
                                       : gc_age_key_generate)(&key, identity);
    if (status == GC_OK)
        status = gc_output_open(&output, options->out, &how);
    if (status == GC_OK)
        status = key ? write_identity(&output, key->recipient, identity)
                     : gc_gcm_key_generate(&output.sink);
    if (status == GC_OK)
        status = gc_output_commit(&output);

    /* Either the key is saved and its recipient printed, or neither. */
    if (status == GC_OK &&
        (status = announce(&output, key ? key->recipient : NULL, keygen->as_age)) != GC_OK &&
        options->out && output.staging && unlink(options->out) != 0)
        gc_hint("the key was saved all the same, in %s", options->out);
    gc_output_release(&output);
    gc_wipe(identity, sizeof identity);
    gc_age_keys_free(key);
    return status;
}

static gc_status write_recipients(void *output, const struct gc_age_key *keys, bool *done)
{
    gc_status status = GC_OK;

    *done = false;
    for (; keys && status == GC_OK; keys = keys->next) {
        status = write_text(output, keys->recipient);
        if (status == GC_OK)
            status = write_text(output, "\n");
    }
    return status;
}

static gc_status list_recipients(struct gc_age_keyring *ring, const char *path,
                                 const struct keygen *keygen)
{
    const struct gc_run_options *options = &keygen->run;
    struct gc_guarded_file guarded[] = {{.role = "the identity file"},
                                        {.role = "the password file"}};
    struct gc_output_options how = {.hooks = &gc_last_output_hooks,
                                    .sync = options->sync,
                                    .guarded = guarded,
                                    .guarded_count = 1,
                                    .secret = keygen->as_age};
    struct gc_output output = {0};

    gc_status status = gc_keyring_load(ring, path, &guarded[0].stat);
    how.guarded_count += gc_password_stat(&options->password, &guarded[1].stat);
    if (status == GC_OK)
        status = gc_output_open(&output, options->out, &how);
    if (status == GC_OK)
        status = gc_age_keyring_walk(ring, write_recipients, &output);
    if (status == GC_OK)
        status = gc_output_commit(&output);
    gc_output_release(&output);
    return status;
}

static gc_status derive(const char *path, const struct keygen *keygen)
{
    const struct gc_run_options *options = &keygen->run;
    struct gc_age_keyring *ring;
    char *password = NULL;

    gc_status status = gc_keyring_create(&ring, GC_AGE_IDENTITY, (const char **)&password);
    if (status == GC_OK) /* the protocol has no way to ask a plugin for a recipient */
        gc_age_keyring_allow_plugins(ring, (struct gc_plugin_user){0});
    if (status == GC_OK && gc_password_is_given(&options->password))
        status =
            gc_password_read(&password, &options->password, &(struct gc_prompt){.as_typed = true});
    if (status == GC_OK)
        status = list_recipients(ring, path, keygen);
    gc_secret_free(password);
    gc_age_keyring_destroy(ring);
    return status;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    const struct keygen *keygen = settings;
    const char *path;

    gc_status status = gc_sole_input(&path, &keygen->run, arguments);
    if (status != GC_OK)
        return status;
    if (keygen->gcm && (keygen->derive || keygen->post_quantum))
        return gc_fail(GC_ERR_ARGUMENT, "-gcm does not go with %s", keygen->derive ? "-y" : "-pq");
    if (keygen->derive && keygen->post_quantum)
        return gc_fail(GC_ERR_ARGUMENT, "-pq does not go with -y");
    if (keygen->derive)
        return derive(keygen->as_age && path && !*path ? NULL : path, keygen);
    if (path)
        return gc_fail(GC_ERR_ARGUMENT, "give %s to write an identity, or -y to read one",
                       keygen->as_age ? "-o" : "-out");
    if (gc_password_is_given(&keygen->run.password)) {
        gc_hint("to protect a new key: gpucrypt keygen%s | gpucrypt seal -out FILE",
                keygen->gcm ? " -gcm" : "");
        return gc_fail(GC_ERR_ARGUMENT, "keygen takes a password only with -y");
    }
    return generate(keygen);
}

static gc_status execute_as_age(void *settings, const struct gc_arguments *arguments)
{
    struct keygen *keygen = settings;

    if (keygen->version)
        return gc_print_short_version();
    gc_status status = gc_arguments_check_go_operands(arguments, &gc_age_keygen_command);
    if (status != GC_OK)
        return status;
    if (keygen->run.out && !*keygen->run.out)
        keygen->run.out = NULL;
    keygen->as_age = true;
    return execute(keygen, arguments);
}

const struct gc_command gc_keygen_command = {
    .name = "keygen",
    .summary = "Make an age identity and print its recipient, or make an AES-GCM key",
    .operands = "[FILE]",
    .max_operands = 1,
    .groups = groups,
    .settings_size = sizeof(struct keygen),
    .run = execute,
};

const struct gc_command gc_age_keygen_command = {
    .name = "age-keygen",
    .summary = "Make an identity, with the flags of age-keygen",
    .operands = "[FILE]",
    .max_operands = SIZE_MAX,
    .groups = age_groups,
    .settings_size = sizeof(struct keygen),
    .go_flags = true,
    .run = execute_as_age,
};
