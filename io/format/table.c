#include "io/format/table.h"

static const struct gc_format *const formats[] = {&gc_openssl_format, &gc_age_format, NULL};

gc_status gc_format_recognise(const struct gc_format **format, struct gc_source *source)
{
    *format = NULL;
    for (size_t i = 0; formats[i] && !*format; i++) {
        bool found;
        gc_status status = formats[i]->recognise(source, &found);
        if (status != GC_OK)
            return status;
        if (found)
            *format = formats[i];
    }
    return GC_OK;
}
