#include "cmd/ui/advice.h"

#include "cmd/ui/identify.h"
#include "cmd/ui/message.h"
#include "io/filter/shape.h"
#include "kernels/base/numbers.h"

static gc_status peek_sample(struct gc_input *input, const uint8_t **bytes, size_t *size)
{
    return gc_source_peek(input->source, GC_SHAPE_SAMPLE_SIZE, bytes, size);
}

static void advise_on_format(struct gc_input *input, const char *path, bool has_identities)
{
    struct gc_shell_line line = {0};
    struct gc_kind kind;
    const uint8_t *bytes;
    size_t size;

    if (gc_identify(&kind, input) != GC_OK || (kind.format == &gc_age_format && !kind.base64))
        return;
    if (!kind.format) {
        if (gc_format_guess(path) == &gc_gcm_format)
            gc_hint("its name suggests chunked AES-GCM, which `gpucrypt open -gcm-key` reads");
        return;
    }

    /* URL-safe base64 starts like the usual kind, but the suggested command would refuse it. */
    if (kind.base64 && peek_sample(input, &bytes, &size) != GC_OK)
        return;

    bool salted = kind.format == &gc_openssl_format;
    gc_shell_add_opener(&line, kind, path,
                        salted           ? " -CIPHER"
                        : has_identities ? " -i KEYFILE"
                                         : "");
    gc_hint("it %s; try:%s",
            salted ? "is a file from enc"
                   : "holds an age file, in plain base64 or below other text",
            line.text);
}

void gc_advise_on_end(const struct gc_conversion *conversion)
{
    const struct gc_input *input = &conversion->input;
    uint64_t file_size = (uint64_t)input->stat.st_size;
    uint8_t bytes[GC_SHAPE_SAMPLE_SIZE];
    size_t size = gc_min(file_size, sizeof bytes);

    if (!gc_input_is_seekable(input) || size == 0 ||
        gc_input_read_at(input, bytes, size, file_size - size) != GC_OK)
        return;
    const char *shape = gc_shape_find(GC_EXPECT_END, bytes, size);
    if (shape)
        gc_hint("%s", shape);
}

void gc_advise_opening(struct gc_conversion *conversion, const char *path, gc_status status,
                       bool has_identities)
{
    struct gc_input *input = &conversion->input;

    if (status == GC_ERR_AUTH && conversion->key)
        gc_hint("the key is right, but the file was damaged, cut short or altered%s",
                conversion->seekable ? "" : ", or has filler after its end");
    else if (status == GC_ERR_NO_KEY && conversion->header.needs_private_key && !has_identities)
        gc_hint("it takes a key, not a passphrase: name the file of the private key with -i");
    else if (status == GC_ERR_FORMAT && gc_input_position(input) == conversion->start)
        advise_on_format(input, path, has_identities);
    if (conversion->key &&
        (status == GC_ERR_AUTH || status == GC_ERR_FORMAT || status == GC_ERR_LENGTH))
        gc_advise_on_end(conversion);
}

/* A GCM file has no signature, so any other file is refused as if the key were wrong. */
static void advise_on_gcm_header(struct gc_input *input)
{
    const struct gc_format *format;
    const char *shape;
    const uint8_t *bytes;
    size_t size;

    if (gc_format_recognise(&format, input->source) != GC_OK)
        return;
    if (format)
        gc_hint(format == &gc_age_format ? "it is an age file: leave out -gcm-key"
                                         : "it is a file from enc: use `gpucrypt enc -d`");
    else if (peek_sample(input, &bytes, &size) == GC_OK &&
             (shape = gc_shape_find(GC_EXPECT_AGE, bytes, size)))
        gc_hint("%s", shape);
}

void gc_advise_opening_gcm(struct gc_conversion *conversion, const char *path, gc_status status)
{
    if (conversion->key)
        gc_advise_opening(conversion, path, status, false);
    else if (status == GC_ERR_NO_KEY)
        advise_on_gcm_header(&conversion->input);
}
