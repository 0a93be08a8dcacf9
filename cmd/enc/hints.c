#include "cmd/enc/hints.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "cmd/enc/probe.h"
#include "cmd/ui/message.h"
#include "cmd/ui/shell_line.h"
#include "io/file/descriptor.h"
#include "io/file/text.h"
#include "io/filter/armor.h"

enum { MARK_SIZE = 8, LOOK_AHEAD = 256 };
enum { SALTED, BASE64, AGE, BUFSIZE, ARMOR };

/* How some inputs start that cannot be decrypted as they stand. */
static const struct mark {
    char start[MARK_SIZE + 1];
    const char *advice;
} marks[] = {
    [SALTED] = {GC_SALTED_MAGIC,
                "starts with Salted__, so it was made with a password and a salt; under -K "
                "alone or -nosalt, that header is decrypted as data"},
    [BASE64] = {"U2FsdGVk", "is base64: add -a"},
    [AGE] = {"age-encr", "is an age file: use `gpucrypt open`"},
    [BUFSIZE] = {"bufsize=",
                 "starts with the bufsize= line that OpenSSL 4.0.1 writes under -v: strip it with "
                 "`tail -n +2`"},
    [ARMOR] = {"-----BEG",
               "is armored text: use `gpucrypt open` for an age file, and otherwise add -a"},
};

static const struct mark *recognise(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; size >= MARK_SIZE && i < GC_COUNT(marks); i++)
        if (memcmp(bytes, marks[i].start, MARK_SIZE) == 0)
            return &marks[i];
    return NULL;
}

/* The header that zlib writes at its default level. */
static bool is_compressed(const uint8_t *bytes, size_t size)
{
    return size >= 2 && bytes[0] == 0x78 && bytes[1] == 0x9c;
}

gc_status gc_enc_check_start(void *context, struct gc_source *source)
{
    const struct gc_enc *enc = context;
    const uint8_t *bytes;
    size_t got;
    gc_status status = gc_source_peek(source, MARK_SIZE, &bytes, &got);
    const struct mark *mark = status == GC_OK ? recognise(bytes, got) : NULL;
    bool age_armor = false;

    if (mark == &marks[ARMOR])
        status = gc_armor_detect(source, &age_armor);
    if (age_armor)
        mark = &marks[AGE];
    if (mark == &marks[SALTED] && enc->params.cipher->mode == GC_MODE_NONE)
        gc_warn("%s is encrypted, but no cipher is named, so it is only copied", source->name);
    else if (mark == &marks[AGE] || (mark && enc->params.cipher->mode != GC_MODE_NONE))
        gc_warn("%s %s", source->name, mark->advice);
    return status;
}

static void advise_on_header(const struct gc_enc_settings *settings, struct gc_source *source,
                             bool rereadable)
{
    const uint8_t *bytes;
    size_t got;

    /* Looking further into a pipe could wait for ever. */
    if (gc_source_peek(source, rereadable ? LOOK_AHEAD : MARK_SIZE, &bytes, &got) != GC_OK ||
        got == 0)
        return;

    const struct mark *mark = recognise(bytes, got);
    if (mark == &marks[SALTED])
        return; /* the header is there, but cut short */
    if (mark)
        gc_hint("%s %s", source->name, mark->advice);
    else if (!settings->base64 && memmem(bytes, got, marks[BASE64].start, MARK_SIZE))
        gc_hint("%s holds base64: add -a", source->name);
    else if (!settings->zlib && is_compressed(bytes, got))
        gc_hint("%s looks compressed: add -z", source->name);
    else
        gc_hint("a file has no header if it was made with -S (since OpenSSL 3.0), -nosalt or -K; "
                "give the same flag again");
}

/* A filter has failed on what may be a plain salted file. */
static bool advise_on_encoding(const struct gc_enc_settings *settings,
                               const struct gc_conversion *file)
{
    uint8_t start[MARK_SIZE];

    if (!(settings->base64 || settings->zlib) || !file->seekable ||
        gc_input_read_at(&file->input, start, sizeof start, file->start) != GC_OK)
        return false;

    const struct mark *mark = recognise(start, sizeof start);
    if (mark == &marks[SALTED])
        gc_hint("%s is not encoded: leave out %s", file->input.name, settings->zlib ? "-z" : "-a");
    else if (mark == &marks[BASE64] && settings->zlib)
        gc_hint("%s is base64, and not compressed: give -a without -z", file->input.name);
    else if (!settings->zlib && is_compressed(start, sizeof start))
        gc_hint("%s looks compressed: add -z", file->input.name);
    else if (mark == &marks[AGE] || mark == &marks[BUFSIZE])
        gc_hint("%s %s", file->input.name, mark->advice);
    else
        return false;
    return true;
}

static void add_value(struct gc_shell_line *line, const char *flag, const char *value)
{
    if (!value)
        return;
    gc_shell_add(line, "%s", flag);
    gc_shell_add_quoted(line, value);
}

/* Where the password is kept may be repeated; the password may not. */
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

/* From a pipe nothing is tested first, and to standard output nothing is taken back. */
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
    advise_salvage(enc, file, path, "if the file is cut or damaged at its end");
}

void gc_enc_advise(void *context, struct gc_conversion *file, const char *path, gc_status status)
{
    const struct gc_enc *enc = context;

    if (enc->settings->direction == GC_ENCRYPT)
        return;
    if (status == GC_ERR_FORMAT && advise_on_encoding(enc->settings, file))
        return;

    if (status == GC_ERR_FORMAT && !file->key && enc->params.salt.size > 0 &&
        !enc->params.salt_given) {
        advise_on_header(enc->settings, file->input.source, file->seekable);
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
