/* One zlib stream (RFC 1950), as `openssl enc -z` writes it. No bytes stand for no bytes. */
#ifndef GC_ZLIB_H
#define GC_ZLIB_H

#include "io/file/stream.h"

GC_CHECKED gc_status gc_zlib_push_encoder(struct gc_sink **top);

/* Damage, a stream cut short and bytes after its end are GC_ERR_FORMAT. */
GC_CHECKED gc_status gc_zlib_push_decoder(struct gc_source **top);

#endif
