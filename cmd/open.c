/* gpucrypt open: verifies and decrypts an age file. */
#include <string.h>

#include "cmd/command.h"
#include "cmd/run/key_files.h"
#include "cmd/ui/identify.h"
#include "cmd/ui/message.h"

struct open {
    struct gc_session_options session;
    struct gc_words identity_files;
    bool check;

    /* begin() sets these */
    struct gc_age_keyring *ring;
    const char *given_password;
};

static const struct gc_option open_flags[] = {
    {"i", "FILE", "Try the age identities or SSH private key in FILE",
     GC_FILES(struct open, identity_files)},
    {"check", NULL, "Verify the whole file and write nothing", GC_FLAG(struct open, check)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Opening", open_flags, 0},
    GC_FILE_GROUPS(struct open),
    GC_RANGE_GROUP(struct open),
    GC_BATCH_GROUP(struct open),
    GC_PASSWORD_GROUP(struct open),
    GC_RUN_GROUPS(struct open),
    {0},
};

static const struct gc_prompt prompt = {.text = "enter passphrase:", .as_typed = true};

static gc_status begin(struct gc_session *session)
{
    struct open *open = session->context;

    gc_status status = gc_keyring_create(&open->ring, GC_AGE_IDENTITY, &open->given_password);
    if (status == GC_OK && gc_password_is_given(&open->session.password))
        status = gc_session_password(session, &prompt, &open->given_password);
    if (status != GC_OK)
        return status;
    return gc_keyring_load_guarded(open->ring, session, &open->identity_files, "an identity file");
}

static gc_status open_by_passphrase(struct gc_session *session, struct gc_file *file,
                                    const struct gc_age_header *header)
{
    const struct open *open = session->context;
    struct gc_age_key *passphrase = NULL;
    const char *password;

    /* A script that came with a key should not hang on a prompt. */
    if (open->identity_files.count > 0 && !open->given_password) {
        gc_hint("leave out -i to be asked for it, or give -pass");
        return gc_fail(GC_ERR_NO_KEY, "%s is sealed with a passphrase, not to a key", header->name);
    }
    gc_status status = gc_age_check(header, &gc_age_scrypt);
    if (status == GC_OK)
        status = gc_session_password(session, &prompt, &password);
    if (status == GC_OK)
        status = gc_age_key_from_passphrase(&passphrase, password, strlen(password));
    if (status == GC_OK)
        status = gc_age_open(&file->key, header, passphrase);
    gc_age_keys_free(passphrase);
    return status;
}

static gc_status open_by_identity(struct gc_session *session, struct gc_file *file,
                                  const struct gc_age_header *header)
{
    const struct open *open = session->context;

    if (open->identity_files.count == 0)
        gc_hint("it takes a key, not a passphrase: name the file of the private key with -i");
    return gc_age_keyring_open(&file->key, header, open->ring);
}

static gc_status refuse_other_format(const struct gc_session *session, struct gc_file *file)
{
    const struct open *open = session->context;
    const char *path = gc_file_path(session, file);
    struct gc_input *input = &file->input;
    struct gc_shell_line line = {0};
    struct gc_format format;

    gc_status status = gc_identify(&format, input);
    if (status != GC_OK)
        return status;
    if (format.kind != GC_FORMAT_UNKNOWN) {
        bool salted = format.kind == GC_FORMAT_SALTED;
        const char *key_flags = open->identity_files.count > 0 ? " -i KEYFILE" : "";
        gc_shell_add_opener(&line, format, path, salted ? " -CIPHER" : key_flags);
        gc_hint("it %s; try:%s",
                salted ? "is a file from enc" : "holds one, in plain base64 or below other text",
                line.text);
    }
    return gc_fail(GC_ERR_FORMAT, "%s: not an age file", input->name);
}

static gc_status prepare(struct gc_session *session, struct gc_file *file)
{
    struct gc_age_header header;
    bool is_age;

    gc_status status = gc_age_detect(file->input.source, &is_age);
    if (status != GC_OK)
        return status;
    if (!is_age)
        return refuse_other_format(session, file);

    status = gc_age_header_read(&header, &file->input.source);
    if (status == GC_OK)
        status = gc_age_header_has_passphrase(&header) ? open_by_passphrase(session, file, &header)
                                                       : open_by_identity(session, file, &header);
    gc_age_header_release(&header);
    return status;
}

static void advise(struct gc_session *session, struct gc_file *file, gc_status status)
{
    (void)session;
    if (status == GC_ERR_AUTH && file->key)
        gc_hint("the key is right, but the file was damaged, cut short or altered");
}

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    static const struct gc_method method = {.begin = begin, .prepare = prepare, .advise = advise};
    struct open *open = settings;
    const struct gc_session_options *options = &open->session;
    struct gc_session session = {
        .options = options,
        .method = &method,
        .context = open,
        .direction = GC_DECRYPT,
        .discard = open->check,
        .suffix = GC_SEALED_SUFFIX,
    };

    if (open->check && (options->out || options->batch.directory || options->offset.given ||
                        options->length.given))
        return gc_fail(GC_ERR_ARGUMENT, "-check verifies the whole file and writes nothing, so it "
                                        "takes no -out, -outdir, -offset or -length");
    gc_status status = gc_session_take_paths(&session, arguments);
    if (status == GC_OK)
        status = gc_cipher_sealed(&session.cipher);
    if (status == GC_OK)
        status = gc_session_run(&session);
    gc_age_keyring_destroy(open->ring);
    return status;
}

const struct gc_command gc_open_command = {
    .name = "open",
    .summary = "Verify and decrypt an age file",
    .operands = "[-outdir DIR PATH...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct open),
    .run = run,
};
