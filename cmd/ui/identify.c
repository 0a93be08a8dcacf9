#include "cmd/ui/identify.h"

#include "io/file/descriptor.h"
#include "io/filter/base64/base64.h"
#include "io/format/age/header.h"
#include "io/format/openssl/salted.h"

static gc_status find_kind(struct gc_format *format, struct gc_source *source)
{
    bool salted, age = false;

    gc_status status = gc_salted_detect(source, &salted);
    if (status == GC_OK && !salted)
        status = gc_age_detect(source, &age);
    if (status == GC_OK && (salted || age))
        format->kind = salted ? GC_FORMAT_SALTED : GC_FORMAT_AGE;
    return status;
}

gc_status gc_identify(struct gc_format *format, struct gc_input *input)
{
    *format = (struct gc_format){0};
    gc_status status = find_kind(format, input->source);
    if (status != GC_OK || format->kind != GC_FORMAT_UNKNOWN)
        return status;

    status = gc_base64_push_decoder(&input->source);
    if (status == GC_OK)
        status = find_kind(format, input->source);
    format->base64 = format->kind != GC_FORMAT_UNKNOWN;
    return status == GC_ERR_FORMAT ? GC_OK : status;
}

void gc_shell_add_opener(struct gc_shell_line *line, struct gc_format format, const char *path,
                         const char *flags)
{
    bool piped = format.kind == GC_FORMAT_AGE && format.base64;
    const char *command = format.kind == GC_FORMAT_AGE ? "open"
                          : format.base64              ? "enc -d -a"
                                                       : "enc -d";

    gc_shell_add(line, "gpucrypt %s%s", piped ? "base64 -d" : command, piped ? "" : flags);
    if (!gc_is_standard_stream(path)) {
        gc_shell_add(line, "-in");
        gc_shell_add_quoted(line, path);
    }
    if (piped)
        gc_shell_add(line, "| gpucrypt %s%s", command, flags);
    gc_shell_add(line, "-out PLAINTEXT");
}
