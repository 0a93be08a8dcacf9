#include "io/format/table.h"

#include <string.h>

static const struct gc_format *const formats[] = {&gc_openssl_format, &gc_age_format,
                                                  &gc_gcm_format, NULL};

gc_status gc_format_recognise(const struct gc_format **format, struct gc_source *source)
{
    *format = NULL;
    for (size_t i = 0; formats[i] && !*format; i++) {
        bool found = false;
        gc_status status = formats[i]->recognise ? formats[i]->recognise(source, &found) : GC_OK;
        if (status != GC_OK)
            return status;
        if (found)
            *format = formats[i];
    }
    return GC_OK;
}

const struct gc_format *gc_format_guess(const char *path)
{
    const char *suffix = path ? strrchr(path, '.') : NULL;

    for (size_t i = 0; suffix && formats[i]; i++)
        if (!formats[i]->recognise && strcmp(suffix, formats[i]->suffix) == 0)
            return formats[i];
    return NULL;
}
