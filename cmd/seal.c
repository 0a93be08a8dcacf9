/* gpucrypt seal: authenticated encryption in the age format. */
#include <string.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/run/key_files.h"
#include "cmd/ui/message.h"
#include "io/filter/armor.h"

#define SUGGEST_KEY \
    "a passphrase costs a slow scrypt for each file; -r with a key from keygen does not"

struct seal {
    struct gc_session_options session;
    struct gc_words recipients, recipient_files;
    bool armor;

    /* begin() makes one of these */
    struct gc_age_keyring *ring;
    struct gc_age_key *passphrase;
};

static const struct gc_option seal_flags[] = {
    {"r", "RECIPIENT", "Seal to an age1..., ssh-ed25519 or ssh-rsa key",
     GC_TEXTS(struct seal, recipients)},
    {"R", "FILE", "Seal to each key in FILE", GC_FILES(struct seal, recipient_files)},
    {"a", NULL, "Write ASCII armor", GC_FLAG(struct seal, armor)},
    {0},
};

/* clang-format off */
static const struct gc_option_group groups[] = {
    {"Sealing", seal_flags, 0},
    GC_FILE_GROUPS(struct seal),
    GC_BATCH_GROUP(struct seal),
    GC_PASSWORD_GROUP(struct seal),
    GC_RUN_GROUPS(struct seal),
    {0},
};
/* clang-format on */

static bool has_recipients(const struct seal *seal)
{
    return seal->recipients.count + seal->recipient_files.count > 0;
}

static gc_status add_recipient(struct seal *seal, size_t index)
{
    const char *text = seal->recipients.words[index];
    char name[40];

    snprintf(name, sizeof name, "-r number %zu", index + 1);
    gc_status status =
        gc_age_keyring_add(seal->ring, text, seal->recipients.count > 1 ? name : "-r");
    if (status != GC_OK && access(text, F_OK) == 0)
        gc_hint("-r takes the key itself; for a file of keys, use -R");
    return status;
}

static gc_status load_recipients(struct gc_session *session, struct seal *seal)
{
    gc_status status = gc_keyring_create(&seal->ring, GC_AGE_RECIPIENT, NULL);

    for (size_t i = 0; status == GC_OK && i < seal->recipients.count; i++)
        status = add_recipient(seal, i);
    if (status != GC_OK)
        return status;
    return gc_keyring_load_guarded(seal->ring, session, &seal->recipient_files,
                                   "a recipients file");
}

static gc_status begin(struct gc_session *session)
{
    static const struct gc_prompt prompt = {
        .text = "enter passphrase:", .as_typed = true, .confirm = true};
    struct seal *seal = session->context;
    const char *password;

    if (has_recipients(seal))
        return load_recipients(session, seal);
    gc_status status = gc_session_password(session, &prompt, &password);
    if (status == GC_OK)
        return gc_age_key_from_passphrase(&seal->passphrase, password, strlen(password));
    if (!gc_password_is_given(&seal->session.password))
        gc_hint("to seal to a key instead, give -r or -R");
    return status;
}

static gc_status prepare(struct gc_session *session, struct gc_file *file)
{
    const struct seal *seal = session->context;
    return gc_age_seal(&file->key, &file->header, &file->header_size,
                       seal->ring ? gc_age_keyring_keys(seal->ring) : seal->passphrase);
}

static gc_status encode(struct gc_session *session, struct gc_file *file)
{
    const struct seal *seal = session->context;
    if (!seal->armor)
        return GC_OK;
    return gc_armor_push_encoder(&file->output.sink, gc_engine_workers(session->engine));
}

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    static const struct gc_method method = {.begin = begin, .prepare = prepare, .encode = encode};
    struct seal *seal = settings;
    struct gc_session session = {
        .options = &seal->session,
        .method = &method,
        .context = seal,
        .direction = GC_ENCRYPT,
        .text_flags = seal->armor ? NULL : "-a",
        .suffix = GC_SEALED_SUFFIX,
        .batch_note = has_recipients(seal) ? NULL : SUGGEST_KEY,
    };

    if (has_recipients(seal) && gc_password_is_given(&seal->session.password))
        return gc_fail(GC_ERR_ARGUMENT, "a file is sealed to recipients or a passphrase, not both");
    gc_status status = gc_session_take_paths(&session, arguments);
    if (status == GC_OK)
        status = gc_cipher_sealed(&session.cipher);
    if (status == GC_OK)
        status = gc_session_run(&session);
    gc_age_keyring_destroy(seal->ring);
    gc_age_keys_free(seal->passphrase);
    return status;
}

const struct gc_command gc_seal_command = {
    .name = "seal",
    .summary = "Encrypt and authenticate, in the age format",
    .operands = "[-outdir DIR PATH...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct seal),
    .run = run,
};
