#include "cmd/enc/hints.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "cmd/enc/probe.h"
#include "cmd/ui/advice.h"
#include "cmd/ui/message.h"
#include "cmd/ui/shell_line.h"
#include "io/file/descriptor.h"
#include "io/file/text.h"
#include "io/filter/armor.h"
#include "io/filter/shape.h"

gc_status gc_enc_check_start(void *context, struct gc_source *source)
{
    enum { MAGIC_SIZE = 8 };
    const struct gc_enc *enc = context;
    const uint8_t *bytes;
    size_t got;

    gc_status status = gc_source_peek(source, MAGIC_SIZE, &bytes, &got);
    if (status != GC_OK || got < MAGIC_SIZE)
        return status;
    for (size_t i = 0; i < got; i++) /* this keeps ciphertext from the cost of a look-up */
        if (!isprint(bytes[i]))
            return GC_OK;
    if (memcmp(bytes, GC_ARMOR_BEGIN, got) == 0)
        status = gc_source_peek(source, strlen(GC_ARMOR_BEGIN), &bytes, &got);

    bool copies = enc->params.cipher->mode == GC_MODE_NONE;
    const char *shape = gc_shape_find(copies ? GC_EXPECT_COPY : GC_EXPECT_HEADERLESS, bytes, got);
    if (shape)
        gc_warn("%s: %s", source->name, shape);
    return status;
}

static void advise_on_header(struct gc_source *source, bool seekable)
{
    const uint8_t *bytes;
    size_t got;

    /* Looking further into a pipe could wait for ever. */
    size_t size = seekable ? GC_SHAPE_SAMPLE_SIZE : gc_source_peeked(source);
    if (gc_source_peek(source, size, &bytes, &got) != GC_OK || got == 0 ||
        memcmp(bytes, GC_SALTED_MAGIC, gc_min(got, GC_SALTED_MAGIC_SIZE)) == 0)
        return; /* a filter has failed, or the header is cut short */

    const char *shape = gc_shape_find(GC_EXPECT_SALTED, bytes, got);
    gc_hint("%s", shape ? shape
                        : "a file has no header if it was made with -S (since OpenSSL 3.0), "
                          "-nosalt or -K; give the same flag again");
}

static bool is_ascii(const char *text)
{
    while (*text && isascii(*text))
        text++;
    return *text == '\0';
}

static void add_value(struct gc_shell_line *line, const char *flag, const char *value)
{
    if (!value)
        return;
    gc_shell_add(line, "%s", flag);
    gc_shell_add_quoted(line, value);
}

/* The command may show a password's file or variable, but never the password. */
static void add_password(struct gc_shell_line *line, const struct gc_password_options *options)
{
    if (options->file && !gc_is_standard_stream(options->file))
        add_value(line, "-kfile", options->file);
    else if (!options->file && !options->literal && options->source &&
             (gc_starts_with(options->source, "file:") || gc_starts_with(options->source, "env:")))
        add_value(line, "-pass", options->source);
    else if (gc_password_is_given(options))
        gc_shell_add(line, "-k PASSWORD");
}

static void add_flags(struct gc_shell_line *line, const struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;
    const struct {
        bool set;
        const char *text;
    } flags[] = {
        {settings->key != NULL, "-K KEY"}, {settings->pbkdf2, "-pbkdf2"},
        {settings->nosalt, "-nosalt"},     {settings->nopad, "-nopad"},
        {settings->base64, "-a"},          {settings->zlib, "-z"},
    };
    char cipher[sizeof enc->params.cipher->name];

    for (size_t i = 0; i < sizeof cipher; i++)
        cipher[i] = (char)tolower((unsigned char)enc->params.cipher->name[i]);
    gc_shell_add(line, "-%.*s", (int)strcspn(cipher, " "), cipher); /* not "(bitsliced)" */
    add_password(line, &settings->run.password);
    for (size_t i = 0; i < GC_COUNT(flags); i++)
        if (flags[i].set)
            gc_shell_add(line, "%s", flags[i].text);
    if (settings->rounds.given)
        gc_shell_add(line, "-iter %u", enc->params.kdf.rounds);
    if (settings->salt_size.given && enc->params.salt.size > 0)
        gc_shell_add(line, "-saltlen %zu", enc->params.salt.size);
    add_value(line, "-md", settings->digest);
    add_value(line, "-S", enc->params.salt.size > 0 ? settings->salt : NULL);
    add_value(line, "-iv", enc->params.cipher->iv_size > 0 ? settings->iv : NULL);
}

/* Through pipes, the last block is not tested first and the output is not discarded on failure. */
static void advise_salvage(const struct gc_enc *enc, const struct gc_conversion *file,
                           const char *path, const char *when)
{
    const char *name = path ? path : "FILE";
    struct gc_shell_line line = {0};
    char part[16] = "part";

    if (file->output.sink && !file->output.staging)
        return; /* that is what this run did */
    for (unsigned i = 2; access(part, F_OK) == 0; i++)
        snprintf(part, sizeof part, "part%u", i);

    add_value(&line, *name == '-' ? "cat --" : "cat", name);
    gc_shell_add(&line, "| gpucrypt enc -d");
    add_flags(&line, enc);
    gc_hint("%s, this salvages the rest:%s >%s", when, line.text, part);
}

static void advise_on_last_block(const struct gc_enc *enc, const struct gc_conversion *file,
                                 const char *path, gc_status status)
{
    bool derived_key = enc->derives && !enc->settings->key;
    int found = derived_key && !enc->settings->nopad ? gc_enc_probe(enc, file) : -1;

    if (status == GC_ERR_LENGTH && found <= 0)
        gc_hint("the file may be cut short, or made with another cipher or mode, or with -a");
    else if (!derived_key)
        gc_hint("the key or the cipher may be wrong, or the file made with -nopad");
    else if (found == 0)
        gc_hint(
            "no common derivation fits, so the password, the cipher, -md or -iter may be wrong");
    else if (found < 0)
        gc_hint("if the password and the cipher are right, the usual suspects are -md md5 (OpenSSL "
                "1.0.2 and older), -md sha256, -pbkdf2, -iter and -saltlen");
    if (derived_key && found <= 0 && status == GC_ERR_PADDING && !is_ascii(enc->params.password))
        gc_hint("the password is not ASCII, so its bytes depend on the encoding: the file may have "
                "been made with it in Latin-1, a Windows code page or another Unicode "
                "normalization; `iconv -t ENCODING` can write such a password file");
    gc_advise_on_end(file);
    advise_salvage(enc, file, path, "if the file is cut or damaged at its end");
}

void gc_enc_advise(void *context, struct gc_conversion *file, const char *path, gc_status status)
{
    const struct gc_enc *enc = context;

    if (enc->settings->direction == GC_ENCRYPT)
        return;

    if (status == GC_ERR_FORMAT && !file->key && enc->params.salt.size > 0 &&
        !enc->params.salt_given) {
        advise_on_header(file->input.source, file->seekable);
    } else if (enc->params.cipher->mode == GC_MODE_WRAP) {
        if (status == GC_ERR_AUTH && enc->derives && !enc->settings->iv &&
            enc->params.cipher->iv_size > 0)
            gc_hint("OpenSSL 3.0 wrapped with an IV derived from the password: for its files, give "
                    "-iv the value that -P prints");
    } else if (status == GC_ERR_PADDING || status == GC_ERR_LENGTH) {
        advise_on_last_block(enc, file, path, status);
    } else if (status == GC_ERR_FORMAT && file->output.position > 0) {
        advise_salvage(enc, file, path, "up to the damage");
    }
}
