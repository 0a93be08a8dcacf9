#include "io/convert/filters.h"

#include "io/filter/armor.h"
#include "io/filter/base64/base64.h"
#include "io/filter/hex.h"
#include "io/filter/zlib.h"

gc_status gc_filters_push_decoders(struct gc_source **top, unsigned filters)
{
    gc_status status = filters & GC_FILTER_ZLIB ? gc_zlib_push_decoder(top) : GC_OK;

    return status == GC_OK && filters & GC_FILTER_BASE64 ? gc_base64_push_decoder(top) : status;
}

gc_status gc_filters_push_encoders(struct gc_sink **top, unsigned filters,
                                   struct gc_workers *workers)
{
    gc_status status = filters & GC_FILTER_ZLIB ? gc_zlib_push_encoder(top) : GC_OK;

    if (status != GC_OK)
        return status;
    if (filters & GC_FILTER_BASE64)
        return gc_base64_push_encoder(
            top, filters & GC_FILTER_ONE_LINE ? GC_BASE64_ONE_LINE : GC_BASE64_LINES, workers);
    if (filters & GC_FILTER_ARMOR)
        return gc_armor_push_encoder(top, workers);
    return filters & GC_FILTER_HEX ? gc_hex_push_encoder(top) : GC_OK;
}
