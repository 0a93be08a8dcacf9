#include "cmd/ui/advice.h"

#include "cmd/ui/identify.h"
#include "cmd/ui/message.h"

static void advise_on_format(struct gc_input *input, const char *path, bool has_identities)
{
    struct gc_shell_line line = {0};
    struct gc_kind kind;

    if (gc_identify(&kind, input) != GC_OK || !kind.format ||
        (kind.format == &gc_age_format && !kind.base64))
        return;

    bool salted = kind.format == &gc_openssl_format;
    gc_shell_add_opener(&line, kind, path,
                        salted           ? " -CIPHER"
                        : has_identities ? " -i KEYFILE"
                                         : "");
    gc_hint("it %s; try:%s",
            salted ? "is a file from enc" : "holds one, in plain base64 or below other text",
            line.text);
}

void gc_advise_opening(struct gc_conversion *conversion, const char *path, gc_status status,
                       bool has_identities)
{
    struct gc_input *input = &conversion->input;

    if (status == GC_ERR_AUTH && conversion->key)
        gc_hint("the key is right, but the file was damaged, cut short or altered");
    else if (status == GC_ERR_NO_KEY && conversion->header.needs_private_key && !has_identities)
        gc_hint("it takes a key, not a passphrase: name the file of the private key with -i");
    else if (status == GC_ERR_FORMAT && gc_input_position(input) == conversion->start)
        advise_on_format(input, path, has_identities);
}
