#include "cmd/ui/identify.h"

#include "io/file/descriptor.h"
#include "io/filter/base64/base64.h"

gc_status gc_identify(struct gc_kind *kind, struct gc_input *input)
{
    *kind = (struct gc_kind){0};
    gc_status status = gc_format_recognise(&kind->format, input->source);
    if (status != GC_OK || kind->format)
        return status;

    status = gc_base64_push_decoder(&input->source);
    if (status == GC_OK)
        status = gc_format_recognise(&kind->format, input->source);
    kind->base64 = kind->format != NULL;
    return status == GC_ERR_FORMAT ? GC_OK : status;
}

void gc_shell_add_opener(struct gc_shell_line *line, struct gc_kind kind, const char *path,
                         const char *flags)
{
    bool piped = kind.format == &gc_age_format && kind.base64;
    const char *command = kind.format != &gc_openssl_format ? "open"
                          : kind.base64                     ? "enc -d -a"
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
