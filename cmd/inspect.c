/* gpucrypt inspect: what can be said of an encrypted file without its key. */
#include <inttypes.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/run/flags.h"
#include "cmd/run/key_files.h"
#include "cmd/ui/identify.h"
#include "cmd/ui/message.h"
#include "io/filter/paste.h"
#include "io/filter/shape.h"
#include "io/format/age/envelope.h"
#include "io/format/openssl/salted.h"

enum { AES_BLOCK_SIZE = 16, SMALLEST_BLOCK_SIZE = 8 };

static const struct gc_option_group groups[] = {{"Files", gc_input_flags, 0}, {0}};

struct subject {
    const char *path;
    struct gc_input input;
    struct gc_kind kind;
};

/* Text and pipes must be read to their end. */
static gc_status measure_rest(uint64_t *size, struct gc_input *input)
{
    uint8_t buffer[64 * GC_KIB];
    size_t got;
    gc_status status;

    if (gc_input_is_seekable(input)) {
        *size = gc_input_remaining(input);
        return GC_OK;
    }
    *size = 0;
    while ((status = gc_source_read_some(input->source, buffer, sizeof buffer, &got)) == GC_OK &&
           got)
        *size += got;
    return status;
}

static void print_opener(const struct subject *subject, const char *flags)
{
    struct gc_shell_line line = {0};

    gc_shell_add_opener(&line, subject->kind, subject->path, flags);
    gc_print("open with:%s", line.text);
}

static void print_recipients(const struct gc_age_header *header, const char **opener_flags)
{
    char types[GC_AGE_DESCRIPTION_SIZE];

    gc_age_describe(types, header);
    if (gc_age_header_has_passphrase(header)) {
        gc_print("sealed to: %s (a passphrase)", types);
        *opener_flags = "";
    } else {
        gc_print("sealed to: %s", types);
        *opener_flags = gc_age_has_known_stanza(header) ? " -i KEYFILE" : NULL;
    }
}

static gc_status inspect_age(struct subject *subject)
{
    struct gc_input *input = &subject->input;
    const struct gc_source *bare = input->source;
    struct gc_age_header header;
    const char *flags = NULL;
    uint64_t chunks_size, size;

    gc_status status = gc_age_header_read(&header, &input->source);
    gc_print("format: age%s%s", input->source == bare ? "" : ", armored",
             subject->kind.base64 ? ", in base64" : "");
    if (status == GC_OK)
        print_recipients(&header, &flags);
    gc_age_header_release(&header);
    if (status == GC_OK)
        status = measure_rest(&chunks_size, input);
    if (status != GC_OK)
        return status;

    if (!gc_aead_plaintext_size(&gc_aead_age, &size, chunks_size))
        return gc_fail(GC_ERR_FORMAT,
                       "%s: no whole file has this length: it is cut short or damaged",
                       input->name);
    gc_print("plaintext size: %" PRIu64, size);
    if (flags)
        print_opener(subject, flags);
    else
        gc_print("open with: age itself, and any plugin it needs");
    return GC_OK;
}

static gc_status inspect_salted(struct subject *subject)
{
    struct gc_salt salt = {.size = GC_DEFAULT_SALT_SIZE};
    char hex[2 * GC_DEFAULT_SALT_SIZE + 1];
    uint64_t size;

    gc_print("format: salted enc%s", subject->kind.base64 ? ", in base64" : "");
    gc_status status = gc_salted_read(subject->input.source, &salt);
    if (status == GC_OK)
        status = measure_rest(&size, &subject->input);
    if (status != GC_OK)
        return status;

    for (size_t i = 0; i < salt.size; i++)
        snprintf(hex + 2 * i, 3, "%02X", salt.bytes[i]);
    gc_print("salt: %s", hex);
    bool stream = size == 0 || size % SMALLEST_BLOCK_SIZE != 0;
    gc_print("plaintext size: %" PRIu64 "%s", size,
             stream ? "" : " in a stream mode; otherwise 1 to 16 less");
    print_opener(subject, stream                  ? " -aes-256-ctr -pbkdf2"
                          : size % AES_BLOCK_SIZE ? " -des-ede3-cbc -pbkdf2"
                                                  : " -aes-256-cbc -pbkdf2");
    gc_print("note: the file records neither its cipher nor -pbkdf2 or -saltlen; "
             "the above are guesses that fit its length");
    return GC_OK;
}

static gc_status inspect(struct subject *subject)
{
    uint8_t sample[GC_SHAPE_SAMPLE_SIZE];
    const uint8_t *start;
    size_t size;

    gc_status status = gc_paste_push(&subject->input);
    if (status == GC_OK)
        status = gc_source_peek(subject->input.source, sizeof sample, &start, &size);
    if (status != GC_OK)
        return status;
    memcpy(sample, start, size); /* gc_identify() may read past it */
    status = gc_identify(&subject->kind, &subject->input);
    if (status != GC_OK)
        return status;
    if (subject->kind.format == &gc_age_format)
        return inspect_age(subject);
    if (subject->kind.format == &gc_openssl_format)
        return inspect_salted(subject);
    gc_print("format: unknown");
    const char *shape = gc_shape_find(GC_EXPECT_AGE, sample, size);
    gc_print("note: %s", shape ? shape
                               : "a file from enc with -K, -S, -nosalt or -z shows no header, and "
                                 "looks like random bytes");
    return GC_OK;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    const struct gc_run_options *options = settings;
    struct subject subject = {0};

    gc_status status = gc_sole_input(&subject.path, options, arguments);
    if (status == GC_OK)
        status = gc_input_open_discreetly(&subject.input, subject.path);
    if (status == GC_OK)
        status = inspect(&subject);
    gc_input_close(&subject.input);
    return status;
}

const struct gc_command gc_inspect_command = {
    .name = "inspect",
    .summary = "Say what an encrypted file is and how to open it",
    .operands = "[FILE]",
    .max_operands = 1,
    .groups = groups,
    .settings_size = sizeof(struct gc_run_options),
    .run = execute,
};
