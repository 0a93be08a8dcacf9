/* Hex as `openssl rand -hex` writes it: one line in lower case, ended by LF. */
#ifndef GC_HEX_H
#define GC_HEX_H

#include "io/file/stream.h"

GC_CHECKED gc_status gc_hex_push_encoder(struct gc_sink **top);

#endif
