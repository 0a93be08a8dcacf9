#include "cmd/run/survey.h"

#include <string.h>

#include "cmd/run/key_files.h"
#include "io/file/text.h"
#include "io/filter/paste.h"
#include "io/filter/shape.h"
#include "io/format/age/envelope.h"

enum { AES_BLOCK_SIZE = 16, SMALLEST_BLOCK_SIZE = 8 };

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

static gc_status fail_length(const struct gc_input *input)
{
    return gc_fail(GC_ERR_FORMAT, "%s: no whole file has this length: it is cut short or damaged",
                   input->name);
}

static gc_status survey_age(struct gc_survey *survey, struct subject *subject)
{
    struct gc_input *input = &subject->input;
    const struct gc_source *bare = input->source;
    uint64_t size;

    survey->format = "age";
    gc_status status = gc_age_header_read(&survey->header, &input->source);
    survey->armored = input->source != bare;
    if (status != GC_OK) {
        survey->header.stanza_count = 0;
        return status;
    }
    if ((status = measure_rest(&size, input)) != GC_OK)
        return status;
    if (!(survey->is_sized = gc_aead_plaintext_size(&gc_aead_age, &survey->plaintext_size, size)))
        return fail_length(input);

    if (gc_age_header_has_passphrase(&survey->header))
        gc_shell_add_opener(&survey->opener, subject->kind, subject->path, "");
    else if (gc_age_has_known_stanza(&survey->header))
        gc_shell_add_opener(&survey->opener, subject->kind, subject->path, " -i KEYFILE");
    else
        survey->note = "opening it needs the identity file of a plugin, and that plugin";
    return GC_OK;
}

static gc_status survey_salted(struct gc_survey *survey, struct subject *subject)
{
    struct gc_salt salt = {.size = GC_DEFAULT_SALT_SIZE};
    uint64_t size;

    survey->format = "salted enc";
    gc_status status = gc_salted_read(subject->input.source, &salt);
    if (status == GC_OK)
        status = measure_rest(&size, &subject->input);
    if (status != GC_OK)
        return status;

    for (size_t i = 0; i < salt.size; i++)
        snprintf(survey->salt + 2 * i, 3, "%02X", salt.bytes[i]);
    survey->is_sized = true;
    survey->plaintext_size = size;
    survey->may_be_padded = size > 0 && size % SMALLEST_BLOCK_SIZE == 0;
    gc_shell_add_opener(&survey->opener, subject->kind, subject->path,
                        !survey->may_be_padded  ? " -aes-256-ctr -pbkdf2"
                        : size % AES_BLOCK_SIZE ? " -des-ede3-cbc -pbkdf2"
                                                : " -aes-256-cbc -pbkdf2");
    survey->note = "the file records neither its cipher nor -pbkdf2 or -saltlen; the above are "
                   "guesses that fit its length";
    return GC_OK;
}

static gc_status survey_gcm(struct gc_survey *survey, struct subject *subject)
{
    survey->format = "chunked AES-GCM";
    survey->note = "this format has no mark, so only the file's name suggests it; add -context if "
                   "it was sealed with one";
    if (!(survey->is_sized = gc_gcm_plaintext_size(&survey->plaintext_size,
                                                   (uint64_t)subject->input.stat.st_size)))
        return fail_length(&subject->input);
    subject->kind.format = &gc_gcm_format;
    gc_shell_add_opener(&survey->opener, subject->kind, subject->path, " -gcm-key KEYFILE");
    return GC_OK;
}

static gc_status survey_input(struct gc_survey *survey, struct subject *subject)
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
    if ((status = gc_identify(&subject->kind, &subject->input)) != GC_OK)
        return status;

    survey->base64 = subject->kind.base64;
    if (subject->kind.format == &gc_age_format)
        return survey_age(survey, subject);
    if (subject->kind.format == &gc_openssl_format)
        return survey_salted(survey, subject);
    const char *shape = gc_shape_find(GC_EXPECT_AGE, sample, size);
    if (!shape && S_ISREG(subject->input.stat.st_mode) &&
        gc_format_guess(subject->path) == &gc_gcm_format)
        return survey_gcm(survey, subject);
    survey->format = "unknown";
    survey->note = shape ? shape
                         : "a file from seal -gcm-key, or from enc with -K, -S, -nosalt or -z, "
                           "shows no header, and looks like random bytes";
    return GC_OK;
}

gc_status gc_survey_take(struct gc_survey *survey, const char *path)
{
    struct subject subject = {.path = path};

    *survey = (struct gc_survey){0};
    gc_status status = gc_input_open_discreetly(&subject.input, path);
    if (status == GC_OK)
        status = survey_input(survey, &subject);
    gc_input_close(&subject.input);
    return status;
}

void gc_survey_release(struct gc_survey *survey)
{
    gc_age_header_release(&survey->header);
}

const char *gc_survey_ssh_tag(const struct gc_age_stanza *stanza)
{
    bool tagged = gc_starts_with(stanza->type, "ssh-") && stanza->argument_count > 0;

    return tagged ? stanza->arguments[0] : NULL;
}
