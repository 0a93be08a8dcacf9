/* `gpucrypt enc`: the files of `openssl enc`, as a method of the session. */
#include "cmd/enc/enc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "io/filter/base64/base64.h"
#include "io/filter/zlib.h"
#include "pinned/secret.h"

static gc_status begin(struct gc_session *session)
{
    struct gc_enc *enc = session->context;
    bool encrypting = session->direction == GC_ENCRYPT;
    char text[sizeof enc->cipher->name + 32];
    struct gc_prompt prompt = {.text = text, .confirm = encrypting, .or_stdin = true};
    bool given = gc_password_is_given(&session->options->password);

    /* Even with no cipher, a password on standard input is no part of the data. */
    if (!enc->derives && !given)
        return GC_OK;
    snprintf(text, sizeof text, "enter %s %s password:", enc->cipher->name,
             encrypting ? "encryption" : "decryption");
    gc_status status = gc_session_password(session, &prompt, &enc->password);

    /* With no terminal, the answer came from there. */
    return status == GC_OK && !given ? gc_session_guard(session, "-", "the password file") : status;
}

gc_status gc_enc_push_decoders(struct gc_input *input, const struct gc_enc_settings *settings)
{
    gc_status status = settings->zlib ? gc_zlib_push_decoder(&input->source) : GC_OK;

    return status == GC_OK && settings->base64 ? gc_base64_push_decoder(&input->source) : status;
}

static gc_status push_encoders(struct gc_session *session, struct gc_file *file)
{
    const struct gc_enc_settings *settings = ((struct gc_enc *)session->context)->settings;
    struct gc_sink **top = &file->output.sink;

    if (session->direction == GC_DECRYPT)
        return GC_OK;
    gc_status status = settings->zlib ? gc_zlib_push_encoder(top) : GC_OK;
    if (status != GC_OK || !settings->base64)
        return status;
    return gc_base64_push_encoder(top, settings->one_line ? GC_BASE64_ONE_LINE : GC_BASE64_LINES,
                                  gc_engine_workers(session->engine));
}

static gc_status make_header(const struct gc_enc *enc, struct gc_file *file, struct gc_salt *salt)
{
    if (salt->size == 0 || (enc->settings->salt && !enc->settings->header))
        return GC_OK;

    gc_status status = enc->settings->salt ? GC_OK : gc_salt_generate(salt);
    return status == GC_OK ? gc_salted_make(&file->header, &file->header_size, salt) : status;
}

/* With -S, OpenSSL 3 writes no header and older ones do. We read both. */
static gc_status read_header(const struct gc_enc *enc, struct gc_source *source,
                             struct gc_enc_notes *notes)
{
    if (enc->settings->unnamed && (enc->settings->base64 || enc->settings->zlib))
        return GC_OK; /* decoding is all that was asked for */
    if (notes->salt.size == 0)
        return gc_enc_check_start(enc, source);

    gc_status status = gc_salted_detect(source, &notes->has_header);
    if (status != GC_OK)
        return status;
    if (enc->settings->salt && !notes->has_header)
        return gc_enc_check_start(enc, source);

    notes->lacks_header = !notes->has_header;
    status = gc_salted_read(source, &notes->salt);
    if (status == GC_OK && enc->settings->salt &&
        memcmp(notes->salt.bytes, enc->salt.bytes, enc->salt.size) != 0)
        gc_warn("the salt in the header of %s differs from -S, and is used in its place",
                source->name);
    return status;
}

/* For what -p and -writerand write, which is guarded as the data is. */
static gc_status open_side_output(const struct gc_session *session, struct gc_output *output,
                                  const char *path)
{
    struct gc_output_options options = {.hooks = &gc_signal_hooks,
                                        .guarded = session->guarded,
                                        .guarded_count = session->guarded_count};
    return gc_output_open(output, path, &options);
}

static gc_status admit_printing(const struct gc_session *session)
{
    struct gc_output output;
    gc_status status = open_side_output(session, &output, NULL);

    gc_output_release(&output);
    return status;
}

static gc_status print_secrets(const struct gc_enc *enc, const struct gc_file *file,
                               const struct gc_enc_secrets *secrets, const struct gc_salt *salt)
{
    const struct gc_enc_settings *settings = enc->settings;

    /* There OpenSSL puts the lines between the header and the data, which spoils both. */
    bool in_the_way = settings->print == GC_PRINT_AND_GO_ON && file->header && !settings->base64 &&
                      gc_is_stdout(settings->session.out);
    gc_enc_print(in_the_way ? stderr : stdout, enc, secrets, salt);
    return gc_flush_stdout();
}

static gc_status make_key(const struct gc_enc *enc, struct gc_file *file,
                          const struct gc_salt *salt)
{
    enum gc_enc_print print = enc->settings->print;
    struct gc_enc_secrets secrets;
    gc_status status = gc_enc_derive(&secrets, enc, &enc->kdf, salt);

    if (status == GC_OK && print != GC_PRINT_NOTHING)
        status = print_secrets(enc, file, &secrets, salt);
    if (status == GC_OK && print != GC_PRINT_AND_STOP)
        status = gc_enc_create_key(&file->key, enc, &secrets);
    gc_wipe(&secrets, sizeof secrets);
    return status;
}

static gc_status guard_output(struct gc_session *session, const struct gc_output *output)
{
    struct stat written;

    if (fstat(output->fd, &written) != 0)
        return gc_fail_to_write(output->name);
    return gc_session_guard_inode(session, &written, "the output");
}

/* It is committed before the output, since a seed that changes in vain does the lesser harm. */
static gc_status write_random_file(struct gc_session *session, struct gc_file *file)
{
    const char *path = ((struct gc_enc *)session->context)->settings->random_file;
    struct gc_output output = {0};
    uint8_t bytes[256]; /* the most that getentropy() gives */

    if (!path)
        return GC_OK;
    gc_status status = file->key ? guard_output(session, &file->output) : GC_OK;
    if (status == GC_OK)
        status = open_side_output(session, &output, path);
    for (size_t done = 0; status == GC_OK && done < 1024; done += sizeof bytes)
        status = getentropy(bytes, sizeof bytes) == 0
                     ? output.sink->write(output.sink, bytes, sizeof bytes)
                     : gc_fail_errno("cannot get random bytes");
    if (status == GC_OK)
        status = gc_output_commit(&output);
    gc_output_release(&output);
    return status;
}

static gc_status prepare(struct gc_session *session, struct gc_file *file)
{
    const struct gc_enc *enc = session->context;
    struct gc_enc_notes *notes = file->notes = malloc(sizeof *notes);
    gc_status status;

    if (!notes)
        return gc_fail_memory();
    *notes = (struct gc_enc_notes){.rereadable = gc_input_is_seekable(&file->input),
                                   .start = gc_input_position(&file->input),
                                   .salt = enc->salt};
    if (session->direction == GC_ENCRYPT)
        status = make_header(enc, file, &notes->salt);
    else if ((status = gc_enc_push_decoders(&file->input, enc->settings)) == GC_OK)
        status = read_header(enc, file->input.source, notes);
    if (status == GC_OK && enc->settings->print != GC_PRINT_NOTHING)
        status = admit_printing(session);
    if (status == GC_OK)
        status = make_key(enc, file, &notes->salt);
    return status == GC_OK && !file->key ? write_random_file(session, file) : status; /* -P */
}

static const struct gc_method method = {
    .begin = begin,
    .prepare = prepare,
    .encode = push_encoders,
    .finish = write_random_file,
    .advise = gc_enc_advise,
};

static void print_cipher(void *context, const char *name)
{
    unsigned *count = context;

    printf("-%-25s%c", name, ++*count % 3 == 0 ? '\n' : ' ');
}

static gc_status list_ciphers(void)
{
    unsigned count = 0;

    puts("Supported ciphers:");
    gc_status status = gc_cipher_list(print_cipher, &count);
    putchar('\n');
    return status;
}

/* `gpucrypt base64`, `gpucrypt zlib` and `gpucrypt CIPHER`. A cipher flag overrides the last. */
static gc_status apply_command_word(struct gc_enc_settings *settings, const char *word)
{
    if (strcmp(word, "base64") == 0)
        settings->base64 = true;
    else if (strcmp(word, "zlib") == 0)
        settings->zlib = true;
    else if (strcmp(word, gc_enc_command.name) != 0 && !settings->cipher)
        return gc_cipher_find(&settings->cipher, word);
    return GC_OK;
}

static gc_status choose_no_cipher(struct gc_enc_settings *settings)
{
    bool has_secret = settings->key || gc_password_is_given(&settings->session.password);

    if (has_secret && !settings->none && settings->direction == GC_ENCRYPT)
        return gc_fail(GC_ERR_ARGUMENT,
                       "no cipher is named, so nothing would be encrypted; add one, such as "
                       "-aes-256-cbc, or -none to copy the input as it is");
    if (has_secret && !settings->none)
        gc_warn("no cipher is named, so nothing is decrypted; add one, such as -aes-256-cbc");
    settings->unnamed = true;
    return gc_cipher_find(&settings->cipher, "null");
}

static gc_status settle(struct gc_enc_settings *settings, const char *word)
{
    const struct gc_session_options *options = &settings->session;
    gc_status status = apply_command_word(settings, word);

    if (status == GC_OK && !settings->cipher)
        status = choose_no_cipher(settings);
    if (status != GC_OK)
        return status;
    if (settings->direction == GC_ENCRYPT && (options->offset.given || options->length.given))
        return gc_fail(GC_ERR_ARGUMENT, "-offset and -length work only with -d");
    if (settings->cipher->mode == GC_MODE_NONE)
        settings->print = GC_PRINT_NOTHING;
    return settings->bitsliced ? gc_cipher_bitsliced(&settings->cipher) : GC_OK;
}

/* What would make the ciphertext fit for a terminal, or NULL if it is, or there is none. */
static const char *text_flags(const struct gc_enc_settings *settings)
{
    if (settings->direction == GC_DECRYPT || settings->cipher->mode == GC_MODE_NONE ||
        settings->print == GC_PRINT_AND_STOP)
        return NULL;
    if (settings->zlib)
        return "-a without -z,";
    return settings->base64 ? NULL : "-a";
}

/* The flag that gives two files one key, or NULL. Under one key, even distinct IVs can meet. */
static const char *flag_that_repeats_key(const struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;

    if (settings->key)
        return "-K";
    if (settings->nosalt || settings->salt)
        return settings->nosalt ? "-nosalt" : "-S";
    return enc->salt.size < GC_DEFAULT_SALT_SIZE ? "so short a -saltlen" : NULL;
}

static gc_status admit_many_files(const struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;
    const char *flag = flag_that_repeats_key(enc);

    if (settings->random_file)
        return gc_fail(GC_ERR_ARGUMENT, "-writerand does not go with -outdir");
    if (settings->print != GC_PRINT_NOTHING)
        return gc_fail(GC_ERR_ARGUMENT, "%s does not go with -outdir",
                       settings->print == GC_PRINT_AND_STOP ? "-P" : "-p");
    if (!flag || settings->direction == GC_DECRYPT || !gc_cipher_is_stream(enc->cipher))
        return GC_OK;
    gc_hint("use a password with the default salt, which gives each file a key of its own");
    return gc_fail(GC_ERR_ARGUMENT, "with %s, %s could reuse a keystream across files", flag,
                   enc->cipher->name);
}

static gc_status run(void *context, const struct gc_arguments *arguments)
{
    struct gc_enc_settings *settings = context;

    if (settings->list)
        return list_ciphers();
    gc_status status = settle(settings, arguments->command);
    if (status != GC_OK)
        return status;

    struct gc_enc enc = {.settings = settings, .cipher = settings->cipher};
    struct gc_session session = {
        .options = &settings->session,
        .method = &method,
        .context = &enc,
        .cipher = settings->cipher,
        .direction = settings->direction,
        .pad = !settings->nopad,
        .text_flags = text_flags(settings),
        .suffix = ".enc",
    };
    status = gc_session_take_paths(&session, arguments);
    if (status == GC_OK)
        status = gc_enc_configure(&enc);
    if (status == GC_OK && settings->session.batch.directory)
        status = admit_many_files(&enc);
    if (status == GC_OK)
        status = gc_session_run(&session);
    gc_enc_release(&enc);
    return status;
}

const struct gc_command gc_enc_command = {
    .name = "enc",
    .summary = "Encrypt or decrypt as `openssl enc` does",
    .operands = "[-outdir DIR PATH...]",
    .max_operands = SIZE_MAX,
    .groups = gc_enc_groups,
    .settings_size = sizeof(struct gc_enc_settings),
    .run = run,
};
