/* `gpucrypt enc`: the flags and files of `openssl enc`. */
#include <fcntl.h>
#include <openssl/evp.h>
#include <string.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/enc/hints.h"
#include "cmd/enc/keys.h"
#include "cmd/run/run.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"

enum { SEED_SIZE = 1024 }; /* of the file of -writerand */

static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

static gc_status read_password(struct gc_run *run, struct gc_enc *enc)
{
    bool encrypting = enc->settings->direction == GC_ENCRYPT;
    char text[GC_CIPHER_NAME_SIZE + 32];
    struct gc_prompt prompt = {.text = text, .confirm = encrypting, .or_stdin = true};
    bool given = gc_password_is_given(&run->options->password);
    const char *password;

    /* Even with no cipher, a password on standard input is no part of the data. */
    if (!enc->derives && !given)
        return GC_OK;
    snprintf(text, sizeof text, "enter %s %s password:", enc->params.cipher->name,
             encrypting ? "encryption" : "decryption");
    gc_status status = gc_run_password(run, &prompt, &password);
    enc->params.password = enc->derives ? password : NULL;

    /* With no terminal, the answer came from standard input. */
    return status == GC_OK && !given && !has_terminal()
               ? gc_run_guard(run, "-", "the password file")
               : status;
}

static void warn_of_other_salt(const char *file)
{
    gc_warn("the salt in the header of %s differs from -S, and is used in its place", file);
}

static gc_status print_secrets(void *context, const struct gc_openssl_secrets *secrets,
                               const struct gc_salt *salt)
{
    const struct gc_enc *enc = context;
    const struct gc_enc_settings *settings = enc->settings;

    /* OpenSSL would put the lines between the header and the data, which spoils both. */
    bool in_the_way = settings->print == GC_PRINT_AND_GO_ON && settings->direction == GC_ENCRYPT &&
                      gc_openssl_writes_header(&enc->params) && !settings->base64 &&
                      gc_is_stdout(settings->run.out);
    gc_enc_print(in_the_way ? stderr : stdout, enc, secrets, salt);
    return gc_flush_stdout();
}

/* The lines of -p must not land in the input or the password file either. */
static gc_status guard_printing(const struct gc_run *run)
{
    struct gc_output_options options = gc_run_output_options(run);
    struct gc_output output;

    gc_status status = gc_output_open(&output, NULL, &options);
    gc_output_release(&output);
    return status;
}

/* Writes the file of -writerand, for the run to commit. */
static gc_status write_seed(struct gc_run *run, struct gc_output *seed,
                            const struct gc_enc_settings *settings)
{
    const char *out = settings->run.out;
    size_t guarded_count = run->guarded_count;
    struct stat output;
    uint8_t bytes[256]; /* the most that getentropy() gives */
    gc_status status = GC_OK;

    if (settings->print != GC_PRINT_AND_STOP &&
        (gc_is_standard_stream(out) ? fstat(STDOUT_FILENO, &output) : stat(out, &output)) == 0)
        status = gc_run_guard_inode(run, &output, "the output");
    struct gc_output_options options = gc_run_output_options(run);
    options.private = true;
    run->guarded_count = guarded_count; /* the output is guarded against the seed alone */
    if (status == GC_OK)
        status = gc_output_open(seed, settings->random_file, &options);
    for (size_t done = 0; status == GC_OK && done < SEED_SIZE; done += sizeof bytes)
        status = getentropy(bytes, sizeof bytes) == 0
                     ? seed->sink->write(seed->sink, bytes, sizeof bytes)
                     : gc_fail_errno("cannot get random bytes");
    run->side_output = seed;
    return status;
}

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
    bool has_secret = settings->key || gc_password_is_given(&settings->run.password);

    if (has_secret && !settings->none && settings->direction == GC_ENCRYPT)
        return gc_fail(GC_ERR_ARGUMENT,
                       "no cipher is named, so nothing would be encrypted; add one, such as "
                       "-aes-256-cbc, or -none to copy the input as it is");
    if (has_secret && !settings->none)
        gc_warn("no cipher is named, so nothing is decrypted; add one, such as -aes-256-cbc");
    settings->unnamed = true;
    return gc_cipher_find(&settings->cipher, "null");
}

static gc_status resolve_cipher(struct gc_enc_settings *settings, const char *word)
{
    const struct gc_run_options *options = &settings->run;
    gc_status status = apply_command_word(settings, word);

    if (status == GC_OK && !settings->cipher)
        status = choose_no_cipher(settings);
    if (status != GC_OK)
        return status;
    if (settings->direction == GC_ENCRYPT && (options->offset.given || options->length.given))
        return gc_fail(GC_ERR_ARGUMENT, "-offset and -length work only with -d");
    if (settings->cipher->mode == GC_MODE_NONE)
        settings->print = GC_PRINT_NOTHING;
    if (!EVP_default_properties_is_fips_enabled(NULL) || settings->cipher->mode == GC_MODE_NONE)
        return settings->bitsliced ? gc_cipher_bitsliced(&settings->cipher) : GC_OK;
    if (settings->bitsliced || settings->run.engine.backend > GC_CHOOSE_CPU)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "OpenSSL's configuration sets fips=yes, so only libcrypto may run the "
                       "cipher; leave out %s",
                       settings->bitsliced ? "-bitsliced" : "-backend");
    return gc_cipher_of_libcrypto(&settings->cipher);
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
    return enc->params.salt.size < GC_DEFAULT_SALT_SIZE ? "so short a -saltlen" : NULL;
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
    if (!flag || settings->direction == GC_DECRYPT || !gc_cipher_is_stream(enc->params.cipher))
        return GC_OK;
    gc_hint("use a password with the default salt, which gives each file a key of its own");
    return gc_fail(GC_ERR_ARGUMENT, "with %s, %s could reuse a keystream across files", flag,
                   enc->params.cipher->name);
}

static gc_status convert(struct gc_run *run, struct gc_enc *enc, struct gc_output *seed)
{
    const struct gc_enc_settings *settings = enc->settings;
    struct gc_request request = {
        .format = &gc_openssl_format,
        .params = &enc->params,
        .direction = settings->direction,
        .filters = gc_enc_filters(settings),
        .header_only = settings->print == GC_PRINT_AND_STOP,
        .transfer = {.pad = !settings->nopad},
    };
    bool only_decodes = settings->unnamed && (settings->base64 || settings->zlib);

    enc->params.reports = (struct gc_openssl_reports){
        .no_header = only_decodes ? NULL : gc_enc_check_start,
        .other_salt = warn_of_other_salt,
        .secrets = settings->print != GC_PRINT_NOTHING ? print_secrets : NULL,
        .context = enc,
    };
    gc_status status = gc_run_begin(run, settings->cipher, settings->direction);
    if (status == GC_OK)
        status = read_password(run, enc);
    if (status == GC_OK && settings->print != GC_PRINT_NOTHING)
        status = guard_printing(run);
    if (status == GC_OK && settings->random_file)
        status = write_seed(run, seed, settings);
    return status == GC_OK ? gc_run_convert(run, request) : status;
}

static gc_status execute(void *context, const struct gc_arguments *arguments)
{
    struct gc_enc_settings *settings = context;

    if (settings->list)
        return list_ciphers();
    gc_status status = resolve_cipher(settings, arguments->command);
    if (status != GC_OK)
        return status;

    struct gc_enc enc = {.settings = settings};
    struct gc_output seed = {0};
    struct gc_run run = {
        .options = &settings->run,
        .text_flags = text_flags(settings),
        .advise = gc_enc_advise,
        .context = &enc,
    };
    status = gc_run_take_paths(&run, arguments);
    if (status == GC_OK)
        status = gc_enc_configure(&enc);
    if (status == GC_OK && settings->run.tree.directory)
        status = admit_many_files(&enc);
    if (status == GC_OK)
        status = convert(&run, &enc, &seed);
    gc_output_release(&seed);
    gc_enc_release(&enc);
    return gc_run_end(&run, status);
}

const struct gc_command gc_enc_command = {
    .name = "enc",
    .summary = "Encrypt or decrypt as `openssl enc` does",
    .operands = "[-outdir DIR PATH...]",
    .max_operands = SIZE_MAX,
    .groups = gc_enc_groups,
    .settings_size = sizeof(struct gc_enc_settings),
    .run = execute,
};
