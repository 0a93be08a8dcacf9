#include "cmd/run/password.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/run/line.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"
#include "io/file/text.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

/* OpenSSL's limits. It truncates at the first two, so we must too, or old files would not open. */
enum { MAX_PASS_LINE = 1023, MAX_KFILE_LINE = 127, MAX_TYPED = 512 };

#define KEY_FILE_PROBLEM \
    "is a key file: only its first line is used as the password, and that line is no secret"

/* Where a password is: in `text`, or in a line of the file at `path`, or else of `fd`. */
struct origin {
    const char *text, *path;
    int fd;
    const char *name;
    bool is_kfile, as_typed;
    bool seals; /* the password is for a new age file */
};

/* Of -k and -kfile, the later one counts. */
static gc_status take_literal(void *settings, const struct gc_option *option, const char *value)
{
    struct gc_password_options *options = settings;

    (void)option;
    options->literal = value;
    options->file = NULL;
    return GC_OK;
}

const struct gc_option gc_password_flags[] = {
    {"pass", "SOURCE", "The password: pass:TEXT, env:VAR, file:FILE, fd:N or stdin (default: ask)",
     GC_SECRET(struct gc_password_options, source)},
    {"k", "PASSWORD", "The password itself", .kind = GC_OPTION_TEXT, .secret = true,
     .take = take_literal},
    {"kfile", "FILE", "The password is the first line of FILE",
     GC_FILE(struct gc_password_options, file)},
    {0},
};

bool gc_password_is_given(const struct gc_password_options *options)
{
    return options && (options->source || options->literal || options->file);
}

static const char *after(const char *prefix, const char *text)
{
    return gc_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static gc_status locate_descriptor(struct origin *origin, const char *digits)
{
    char *end;
    long number = strtol(digits, &end, 10);

    if (end == digits || *end || number < 0 || number > INT_MAX)
        return gc_fail(GC_ERR_ARGUMENT, "-pass fd: needs the number of a descriptor");
    if (fcntl((int)number, F_GETFD) != 0) /* one with FD_CLOEXEC is ours, and may be the input */
        return gc_fail(GC_ERR_ARGUMENT, "the descriptor of -pass fd: is not open");
    origin->fd = (int)number;
    origin->name = "the descriptor of -pass fd:";
    return GC_OK;
}

static gc_status locate_variable(struct origin *origin, const char *name)
{
    origin->text = getenv(name);
    if (origin->text)
        return GC_OK;

    /* env:$PASSWORD is an easy slip, so only a name in the usual style is repeated. */
    bool usual = name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] == '\0';
    return gc_fail(GC_ERR_ARGUMENT, "the environment variable %s is not set",
                   usual ? name : "of -pass env:");
}

static gc_status locate(struct origin *origin, const struct gc_password_options *options)
{
    const char *source = options->source, *rest;

    *origin = (struct origin){.fd = STDIN_FILENO, .name = "standard input"};
    if (options->file) {
        origin->is_kfile = true;
        if (!gc_is_standard_stream(options->file))
            origin->name = origin->path = options->file;
        if (after("pass:", options->file)) /* probably meant for -pass */
            origin->name = "the file of -kfile";
    } else if (options->literal) {
        origin->text = options->literal;
    } else if ((rest = after("pass:", source))) {
        origin->text = rest;
    } else if ((rest = after("file:", source))) {
        origin->name = origin->path = rest;
    } else if ((rest = after("env:", source))) {
        return locate_variable(origin, rest);
    } else if ((rest = after("fd:", source))) {
        return locate_descriptor(origin, rest);
    } else if (strcmp(source, "stdin") != 0) {
        return gc_fail(GC_ERR_ARGUMENT,
                       "-pass must be pass:TEXT, env:VAR, file:FILE, fd:N or stdin");
    }
    return GC_OK;
}

bool gc_password_stat(const struct gc_password_options *options, struct stat *file)
{
    struct origin origin;

    if (!gc_password_is_given(options) || locate(&origin, options) != GC_OK || origin.text)
        return false;
    return (origin.path ? stat(origin.path, file) : fstat(origin.fd, file)) == 0;
}

/* OpenSSL treats these bytes in surprising ways. We derive the same key, and warn. */
static void warn_of_quirks(const struct gc_line *line, const char *name)
{
    size_t length = strlen(line->text);

    if (length < line->length)
        gc_warn("the password from %s ends at a NUL, after %zu bytes, as in OpenSSL; is it binary, "
                "or UTF-16?",
                name, length);
    else if (length == line->limit)
        gc_warn("the password from %s is cut to its first %zu bytes, as in OpenSSL", name, length);
    if (memchr(line->text, '\r', length))
        gc_warn("the password from %s includes a carriage return (CR), as in OpenSSL", name);
    if (length > 0 && length < line->limit && strchr(" \t", line->text[length - 1]))
        gc_warn("the password from %s ends in a blank, which counts", name);
    if (gc_mark_size(line->text, length) > 0)
        gc_warn("the password from %s includes a byte-order mark, as in OpenSSL", name);
}

static void trim_returns(struct gc_line *line)
{
    size_t length = strlen(line->text);

    for (; length > 0 && line->text[length - 1] == '\r'; line->length--)
        line->text[--length] = '\0';
}

static gc_status make_as_typed(struct gc_line *line, const char *name)
{
    if (strlen(line->text) < line->length)
        return gc_fail(GC_ERR_FORMAT, "%s is binary or UTF-16; it must be UTF-8", name);
    if (line->length == line->limit)
        return gc_fail(GC_ERR_FORMAT, "the first line of %s is longer than %zu bytes", name,
                       line->limit - 1);
    const char *rest = after(GC_BYTE_ORDER_MARK, line->text);
    if (rest) {
        line->length = strlen(rest);
        memmove(line->text, rest, line->length + 1);
    }
    trim_returns(line);
    return GC_OK;
}

/* Whether the bytes are not UTF-8 text. Tabs and line ends in them are overwritten. */
static bool is_binary(char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '\t' || bytes[i] == '\r' || bytes[i] == '\n')
            bytes[i] = ' ';
    bytes[size] = '\0';
    return strlen(bytes) < size || !gc_is_printable(bytes);
}

/*
 * Whether the line that was just read is only the start of a binary key. What follows it is
 * examined only in a regular file of its own: on a descriptor it may be the data.
 */
static bool is_cut_binary(const struct gc_line *line, int fd, const char *path)
{
    enum { LOOKAHEAD = 256, LONGEST_CHARACTER = 4 };
    char bytes[MAX_PASS_LINE + LOOKAHEAD + LONGEST_CHARACTER];
    ssize_t count = path && !gc_is_stdin(path) ? pread(fd, bytes, sizeof bytes, 0) : -1;
    size_t size = line->length;

    if (count < 0) {
        memcpy(bytes, line->text, size);
    } else if ((size_t)count > size + 1) {
        size = gc_min((size_t)count, size + LOOKAHEAD);
        while (size < (size_t)count && size < sizeof bytes - 1 && (bytes[size] & 0xc0) == 0x80)
            size++; /* to the end of a UTF-8 character */
    } else {
        size = 0;
    }
    bool cut = line->complete && strlen(line->text) == line->length && is_binary(bytes, size);
    gc_wipe(bytes, sizeof bytes);
    return cut;
}

static gc_status read_line(struct gc_line *line, const struct origin *origin)
{
    int fd = origin->path ? gc_open_to_read(origin->path) : origin->fd;
    if (fd < 0)
        return gc_fail_errno("cannot open %s", origin->name);

    gc_status status = gc_line_read(line, fd, origin->name);
    if (status == GC_OK && is_cut_binary(line, fd, origin->path))
        gc_warn("%s is not UTF-8 text, and only its first line (%zu bytes) is the password; make "
                "a password file with `gpucrypt rand -hex 32`",
                origin->name, line->length);
    if (origin->path)
        close(fd);
    return status;
}

/* The first line of a key file is a fixed marker, a date or a public key: never a secret. */
static bool starts_key_file(const char *line)
{
    static const char *const starts[] = {
        "-----BEGIN ",        "---- BEGIN SSH2",      "PuTTY-User-Key-File", "Bag Attributes",
        "# created: ",        "# public key: ",       "age-encryption.org/", "ssh-ed25519 AAAA",
        "ssh-rsa AAAA",       "ssh-dss AAAA",         "ecdsa-sha2-nistp",    "sk-ssh-ed25519@",
        "sk-ecdsa-sha2-",     "# Created: ",          "#       Serial: ",    "Private-Key: (",
        "RSA Private-Key: (", "ED25519 Private-Key:",
    };
    enum { AGE_RECIPIENT_LENGTH = 62 };

    line += gc_mark_size(line, strlen(line));
    line += strspn(line, " \t");
    for (size_t i = 0; i < GC_COUNT(starts); i++)
        if (gc_starts_with(line, starts[i]))
            return true;
    return gc_starts_with(line, "age1") && strcspn(line, " \t\r") == AGE_RECIPIENT_LENGTH;
}

/* Only seal refuses: enc must write OpenSSL's bytes, and existing files must still open. */
static gc_status check_not_key_file(const struct gc_line *line, const struct origin *origin)
{
    if (!starts_key_file(line->text))
        return GC_OK;
    if (origin->seals) {
        gc_hint("to seal to a key, give its public half to -R; `gpucrypt keygen -y` prints that");
        return gc_fail(GC_ERR_ARGUMENT, "%s " KEY_FILE_PROBLEM, origin->name);
    }
    gc_warn("%s " KEY_FILE_PROBLEM "; to encrypt to a key, use `gpucrypt seal -R`", origin->name);
    return GC_OK;
}

static gc_status read_stored(char **password, const struct origin *origin, bool from_descriptor)
{
    struct gc_line line = {.limit = origin->is_kfile ? MAX_KFILE_LINE : MAX_PASS_LINE};

    *password = line.text = gc_secret_alloc(line.limit + 1);
    if (!line.text)
        return gc_fail_memory();
    gc_status status = read_line(&line, origin);
    if (status == GC_OK)
        status = check_not_key_file(&line, origin);
    if (status == GC_OK && origin->as_typed)
        status = make_as_typed(&line, origin->name);
    if (status != GC_OK)
        return status;

    if (line.length == 0 && !line.complete)
        return gc_fail(GC_ERR_FORMAT, "%s is empty", origin->name);
    if (line.length > 0 && line.text[0] == '\0' && !from_descriptor)
        return gc_fail(GC_ERR_FORMAT, "%s starts with a NUL, where a password ends", origin->name);
    if (origin->is_kfile)
        trim_returns(&line);
    if (origin->is_kfile && line.text[0] == '\0')
        return gc_fail(GC_ERR_FORMAT, "the first line of %s is empty", origin->name);
    warn_of_quirks(&line, origin->name);
    return GC_OK;
}

static gc_status copy(char **password, const char *text)
{
    size_t size = strlen(text) + 1;

    *password = gc_secret_alloc(size);
    if (!*password)
        return gc_fail_memory();
    memcpy(*password, text, size);
    return GC_OK;
}

static gc_status read_given(char **password, const struct gc_password_options *options,
                            const struct gc_prompt *prompt)
{
    struct origin origin;
    gc_status status = locate(&origin, options);

    origin.as_typed = prompt->as_typed;
    origin.seals = prompt->as_typed && prompt->confirm;
    if (status == GC_OK && origin.text)
        status = copy(password, origin.text);
    else if (status == GC_OK)
        status = read_stored(password, &origin, !origin.is_kfile && after("fd:", options->source));
    if (status != GC_OK)
        return gc_fail(status, "Error getting password: %s", gc_failure());
    if (**password == '\0' && !prompt->as_typed) /* seal rejects an empty passphrase later */
        gc_warn("the password is empty");
    return GC_OK;
}

/* `terminal` is -1 if there is none. */
static gc_status ask_once(struct gc_line *line, int terminal, const char *prompt)
{
    line->limit = MAX_TYPED + 1;
    line->text = gc_secret_alloc(line->limit + 1);
    if (!line->text)
        return gc_fail_memory();

    gc_status status = terminal < 0 ? gc_line_ask(line, STDIN_FILENO, STDERR_FILENO, prompt)
                                    : gc_line_ask(line, terminal, terminal, prompt);
    if (status == GC_OK && line->length > MAX_TYPED)
        return gc_fail(GC_ERR_ARGUMENT, "it is longer than %d bytes", MAX_TYPED);
    if (status == GC_OK && line->text[0] == '\0')
        return gc_fail(GC_ERR_ARGUMENT, "it is empty");
    return status;
}

static gc_status confirm(const char *password, int terminal, const char *prompt)
{
    struct gc_line line = {0};
    char again[GC_FAILURE_SIZE];

    snprintf(again, sizeof again, "Verifying - %s", prompt);
    gc_status status = ask_once(&line, terminal, again);
    if (status == GC_OK && strcmp(password, line.text) != 0)
        status = gc_fail(GC_ERR_ARGUMENT, "the two answers differ");
    gc_secret_free(line.text);
    return status == GC_OK ? GC_OK : gc_fail(status, "Verify failure: %s", gc_failure());
}

static gc_status ask(char **password, const struct gc_prompt *prompt)
{
    struct gc_line line = {0};
    int terminal = TEMP_FAILURE_RETRY(open("/dev/tty", O_RDWR | O_CLOEXEC));

    if (terminal < 0 && !prompt->or_stdin)
        return gc_fail_errno("there is no terminal to ask for the password on: /dev/tty");
    if (terminal < 0)
        gc_warn("there is no terminal, so the password is read from standard input; see -pass");

    gc_status status = ask_once(&line, terminal, prompt->text);
    *password = line.text;
    if (status == GC_OK && prompt->confirm)
        status = confirm(line.text, terminal, prompt->text);
    if (terminal >= 0)
        close(terminal);
    if (status != GC_OK)
        return gc_fail(status, "bad password read: %s", gc_failure());
    warn_of_quirks(&line, "the prompt");
    return GC_OK;
}

gc_status gc_password_read(char **password, const struct gc_password_options *options,
                           const struct gc_prompt *prompt)
{
    *password = NULL;

    gc_status status = gc_password_is_given(options) ? read_given(password, options, prompt)
                                                     : ask(password, prompt);
    if (status != GC_OK) {
        gc_secret_free(*password);
        *password = NULL;
    }
    return status;
}
